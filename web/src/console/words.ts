/** Typing the word for the trial on display, and correcting that of an earlier one. */

import type { State, TrialRow } from "../protocol.generated";
import { button, byId, enable, hint, onText, percent, redraw, type Send, table, write } from "./dom";

export class Words {
  private readonly input = byId<HTMLInputElement>("word");
  /** The trial that takes a word now. */
  private open: number | null = null;
  /** The trial that was open when typing began. The word stays with it, even if the participant has moved on. */
  private target: number | null = null;

  constructor(private readonly send: Send) {
    this.input.oninput = () => this.aim();
    onText("word-form", "word", (text) => {
      if (this.target === null || !send({ type: "word", trial: this.target, text })) return false;
      this.input.value = "";
      this.aim();
      return true;
    });
  }

  showState(state: State): void {
    this.open = state.can_type ? state.trial : null;
    this.aim();
  }

  showTrials(trials: TrialRow[]): void {
    const cells = (row: TrialRow) => [
      String(row.trial),
      [row.guess, row.confidence !== null && percent(row.confidence)].filter(Boolean).join(" "),
      row.word ?? "",
      row.outcome,
      row.correctable ? button("Edit word", `Edit word of trial ${row.trial}`, () => this.correct(row)) : "",
    ];
    redraw("trials", trials, () => [
      trials.length ? table(["#", "Guess", "Word", "Outcome", ""], trials.map(cells)) : hint("No trial yet."),
    ]);
  }

  private aim(): void {
    if (!this.input.value) this.target = this.open;
    // Read-only and not disabled, so that the focus stays here from one trial to the next.
    this.input.readOnly = this.target === null;
    this.input.placeholder = this.target === null ? "No word is awaited" : "What was imagined?";
    write("send-word", this.target === this.open || this.target === null ? "Send word" : `Send for ${this.target}`);
    enable("send-word", this.target !== null);
  }

  private correct({ trial, word }: TrialRow): void {
    const dialog = byId<HTMLDialogElement>("correct-dialog");
    const input = byId<HTMLInputElement>("correction");
    write("correct-title", `The word of trial ${trial}`);
    input.value = word ?? "";
    enable("retract", word !== null);
    byId("retract").onclick = () => this.send({ type: "correct", trial, text: null });
    onText("correct-form", "correction", (text) => {
      dialog.close();
      return this.send({ type: "correct", trial, text });
    });
    dialog.showModal();
    input.select();
  }
}
