/** The page's own few words, from protocol/languages. Prompts and names come from the server, already translated. */

import CAPTIONS from "../captions.generated.json";
import type { State } from "../protocol.generated";

export type Words = typeof CAPTIONS.en;

export function wordsFor(state: State | null): Words {
  const words = (CAPTIONS as Record<string, Words>)[state?.language ?? "en"] ?? CAPTIONS.en;
  return state?.captions ? { ...words, ...state.captions } : words;
}

/** Puts a value in the place of each word in braces. */
export function fill(caption: string, values: Record<string, string | number>): string {
  return caption.replace(/\{(\w+)\}/g, (blank, name) => String(values[name] ?? blank));
}

/** What the A button does now, in a word. */
export function actionName(state: State): string | null {
  return (
    state.action && wordsFor(state)[state.action === "imagine" && state.phase === "cloud" ? "again" : state.action]
  );
}

/** What taking back does now, in a few words. */
export function undoName(state: State): string | null {
  const words = wordsFor(state);
  if (state.can_miss) return words.missed;
  return state.undoable === null ? null : state.phase === "listening" ? words.cancel : words.undo;
}

/** What the simulated participant has been asked to imagine. */
export function chosenName({ demo }: State): string | null {
  return demo?.options.find(({ concept }) => concept === demo.chosen)?.name ?? null;
}

/** Rounding never makes a guess look certain, or impossible. */
export function percent(probability: number): string {
  if (probability > 0.99) return ">99%";
  if (probability < 0.001) return "<0.1%";
  return `${(100 * probability).toFixed(probability < 0.0095 ? 1 : 0)}%`;
}
