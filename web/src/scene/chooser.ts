/** The demo's panel: what to do, and what the simulated participant is to imagine. */

import { byId, element } from "../display/dom";
import { wordsFor } from "../display/words";
import type { Option } from "../protocol.generated";
import type { Participant } from "./participant";

export class Chooser {
  private readonly autoplay = byId<HTMLInputElement>("autoplay");
  private readonly anchorsOnly = byId<HTMLInputElement>("anchors-only");
  private readonly anything = byId<HTMLInputElement>("anything");
  private readonly chips = byId("options");
  private listed = "";

  constructor(private readonly participant: Participant) {
    this.autoplay.onchange = () => participant.choose({ autoplay: this.autoplay.checked });
    this.anchorsOnly.onchange = () => participant.choose({ anchors_only: this.anchorsOnly.checked });
    byId("anything-form").onsubmit = (event) => {
      event.preventDefault();
      if (this.anything.value.trim()) participant.choose({ text: this.anything.value.trim() });
      this.anything.value = "";
      this.anything.blur(); // so that Space starts the trial
    };
  }

  show(): void {
    const { state } = this.participant;
    byId("demo").hidden = !state?.demo;
    if (state?.phase === "waiting") {
      // Nothing that the last visitor chose or typed stays.
      this.chips.replaceChildren();
      this.listed = this.anything.value = "";
    }
    if (!state?.demo) return;
    const { options, chosen, autoplay, anchors_only } = state.demo;
    const words = wordsFor(state);
    byId("demo-choose").textContent = words.demoChoose;
    byId("demo-press").textContent = words.demoPress;
    byId("demo-answer").textContent = words.demoAnswer;
    byId("autoplay-name").textContent = words.autoplay;
    byId("anchors-only-name").textContent = words.anchorsOnly;
    this.anything.placeholder = this.anything.ariaLabel = words.demoType;
    byId("demo")
      .querySelectorAll("li")
      .forEach((step, index) => {
        step.ariaCurrent = !autoplay && state.can_type === (index === 2) ? "step" : null;
      });

    if (this.listed !== JSON.stringify(options)) this.chips.replaceChildren(...options.map((one) => this.chip(one)));
    this.listed = JSON.stringify(options);
    for (const chip of this.chips.querySelectorAll("button")) chip.ariaPressed = `${chip.value === chosen}`;
    this.autoplay.checked = autoplay;
    this.anchorsOnly.checked = anchors_only;
  }

  private chip({ concept, name }: Option): HTMLButtonElement {
    const onclick = () => this.participant.choose({ concept });
    return element("button", { type: "button", value: concept, onclick }, name);
  }
}
