/** Trades a short code for a token. It is typed on the page or, inside VR, dialled with the stick. */

import { type Block, text } from "../display/caption";
import { byId } from "../display/dom";
import { fill, wordsFor } from "../display/words";
import { keepPairing } from "../token";
import type { Buttons } from "./controllers";

const DIGITS = 6;

export class Pairing implements Buttons {
  needed = false;
  private readonly words = wordsFor(null);
  private readonly box = byId<HTMLInputElement>("code");
  /** The last is the one that the stick turns. */
  private dialled = [0];
  private problem = "";

  constructor(
    private readonly onToken: (token: string) => void,
    private readonly onChange: () => void,
  ) {
    byId("code-label").textContent = this.words.enterCode;
    byId("pair").textContent = this.words.pair;
    byId("pairing").onsubmit = (event) => {
      event.preventDefault();
      void this.submit(this.box.value.replace(/\s/g, ""));
    };
  }

  show(needed: boolean): void {
    this.needed = needed;
    byId("pairing").hidden = !needed;
    byId("pairing-problem").textContent = this.problem;
    if (needed) this.box.focus();
  }

  /** What the headset shows. */
  blocks(): Block[] {
    const { words, dialled } = this;
    const places = Array.from({ length: DIGITS }, (_, at) =>
      at === dialled.length - 1 ? `‹${dialled[at]}›` : (dialled[at] ?? "–"),
    );
    const next = dialled.length < DIGITS ? words.next : words.pair;
    return [
      ...text("prompt", words.enterCode),
      ...text("cue", places.join(" ")),
      ...text("notice", this.problem),
      ...text("label", `${words.stick}: ${words.choose} · A/X: ${next} · B/Y: ${words.back}`),
    ];
  }

  flick(direction: number): void {
    this.dialled.push(((this.dialled.pop() ?? 0) + direction + 10) % 10);
    this.onChange();
  }

  press(): void {
    if (this.dialled.length < DIGITS) this.dialled.push(0);
    else void this.submit(this.dialled.splice(0, DIGITS, 0).join(""));
    this.onChange();
  }

  speak(held: boolean): void {
    if (held) this.undo();
  }

  undo(): void {
    if (this.dialled.length > 1) this.dialled.pop();
    this.onChange();
  }

  private async submit(code: string): Promise<void> {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ code }) };
    const response = await fetch("/pair", request).catch(() => null);
    const unanswered = fill(this.words.noServer, { address: location.origin });
    this.box.value = "";
    this.problem = response ? (response.ok ? "" : this.words.wrongCode) : unanswered;
    if (response?.ok) {
      const { token } = await response.json();
      keepPairing(token);
      this.onToken(token);
    }
    this.onChange();
  }
}
