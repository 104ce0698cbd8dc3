/** Keyboard and mouse. Space is the A button and Enter the B button, for as long as the word box is empty. */

import { isStimulus } from "../display/caption";
import { byId, element } from "../display/dom";
import { actionName, chosenName, fill, undoName, wordsFor } from "../display/words";
import type { Participant } from "./participant";

export class Controls {
  private readonly word = byId<HTMLInputElement>("word");
  private readonly typing = byId("typing");
  private trial: number | null = null;
  /** In the demo: what was chosen for this trial. The visitor may since have chosen for the next. */
  private imagined: string | null = null;

  constructor(private readonly participant: Participant) {
    byId("press").onclick = () => participant.press();
    byId("drop").onclick = () => participant.drop();
    byId("undo").onclick = () => participant.undo();
    byId("answer").onclick = () => participant.type(this.imagined ?? "");
    byId("speak").onpointerdown = () => participant.speak(true);
    byId("main").onclick = ({ target }) => {
      if (target instanceof HTMLButtonElement) participant.rate(Number(target.value));
    };
    this.typing.onsubmit = (event) => {
      event.preventDefault();
      participant.type(this.word.value);
      this.word.value = "";
    };
    // A clicked control does not keep the keyboard, so that Space goes on starting trials.
    addEventListener("click", ({ detail, target }) => {
      if (detail > 0 && target instanceof HTMLElement && !target.closest("form")) this.focusWord();
    });
    addEventListener("keydown", (event) => {
      if (this.onKey(event)) event.preventDefault();
    });
    addEventListener("keyup", ({ key }) => key === "Enter" && participant.speak(false));
    addEventListener("pointerup", () => participant.speak(false));
    addEventListener("pointercancel", () => participant.speak(false));
  }

  show(): void {
    const { state, speaking } = this.participant;
    const words = wordsFor(state);
    if (state && state.trial !== this.trial) {
      this.trial = state.trial;
      this.imagined = chosenName(state);
      this.word.value = "";
    }
    label("answer", state?.can_type && this.imagined ? fill(words.answer, { name: this.imagined }) : null);
    label("press", state && actionName(state), words.space).classList.toggle("primary", !state?.can_type);
    label("speak", state?.can_speak ? words[speaking ? "speaking" : "speak"] : null, "Enter").ariaPressed =
      `${speaking}`;
    label("drop", state?.can_drop ? words.drop : null, "Esc");
    label("undo", state && undoName(state), "Ctrl Z");
    document.body.classList.toggle("stimulus", state !== null && isStimulus(state));

    const appears = this.typing.hidden && state?.can_type;
    this.typing.hidden = !state?.can_type;
    this.word.placeholder = this.word.ariaLabel = words.typeWord;
    if (appears) this.focusWord();
  }

  /** On a touch screen, focus would raise a keyboard over the cloud. */
  private focusWord(): void {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    if (!matchMedia("(pointer: coarse)").matches && !navigator.userAgent.includes("OculusBrowser")) this.word.focus();
  }

  /** Return whether the key was meant for the scene. */
  private onKey({ key, repeat, ctrlKey, metaKey, target }: KeyboardEvent): boolean {
    const { participant, word } = this;
    const control = target instanceof Element ? target.closest("button, input") : null;
    if (key === "Enter" && control?.id === "speak") participant.speak(true);
    else if (control?.closest("#pairing, #anything") || (control === word && word.value !== "")) return false;
    else if (key === "Escape") participant.drop();
    else if (key === "z" && (ctrlKey || metaKey)) participant.undo();
    else if (/^[1-5]$/.test(key) && participant.state?.phase === "rating") participant.rate(Number(key));
    else if ((control && control !== word) || (key !== " " && key !== "Enter")) return false;
    else if (!repeat && key === " ") participant.press();
    else if (!repeat) participant.speak(true);
    return true;
  }
}

function label(id: string, name: string | null, key?: string): HTMLElement {
  const button = byId(id);
  button.hidden = !name;
  button.replaceChildren(name ?? "", ...(key ? [element("kbd", {}, key)] : []));
  return button;
}
