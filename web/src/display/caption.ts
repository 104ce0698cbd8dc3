/** Everything that there is to read, as blocks that both the page and the headset's panels can draw. */

import type { Candidates, Guess, State, Verdict } from "../protocol.generated";
import type { Snapshot } from "./snapshot";
import { fill, percent, type Words, wordsFor } from "./words";

const LISTED_HYPOTHESES = 4;
const LISTED_CANDIDATES = 12;

export type TextStyle = "cue" | "title" | "prompt" | "notice" | "detail" | "label" | "mark" | Verdict["outcome"];

export type Block =
  | { kind: "text"; style: TextStyle; text: string }
  | { kind: "pictures"; images: HTMLImageElement[] }
  | { kind: "bar"; label: string; value: string; fraction: number }
  | { kind: "scale"; chosen: number | null }
  | { kind: "cross" };

export interface Caption {
  /** In the middle of the view, or under the cloud if `low`. */
  main: Block[];
  low: boolean;
  /** Beside the cloud. */
  card: Block[];
  /** Always in view. */
  mark: Block[];
}

/** What only this page knows. */
export interface Local {
  notice: string | null;
  vividness: number | null;
}

export function text(style: TextStyle, words: string | null | undefined): Block[] {
  return words ? [{ kind: "text", style, text: words }] : [];
}

export function captionOf(snapshot: Snapshot, local: Local): Caption {
  const { state, link } = snapshot;
  const words = wordsFor(state);
  const marks = [state?.simulated && words.simulated, state?.mode === "replay" && words.replay];
  const caption = { low: snapshot.trial !== null, card: [], mark: text("mark", marks.filter(Boolean).join(" · ")) };
  if (link === "refused") return { ...caption, main: text("notice", snapshot.refusal) };
  if (link === "lost" && state?.phase !== "finished") return { ...caption, main: text("prompt", words.lost) };
  if (!state) return { ...caption, main: text("detail", words.connecting) };
  if (state.phase === "rest-open") return { ...caption, main: [{ kind: "cross" }] };

  const pictures = (keys: string[]): Block[] => {
    const images = keys.flatMap((key) => snapshot.pictures.get(key) ?? []);
    return images.length ? [{ kind: "pictures", images }] : [];
  };
  const { guess, verdict, progress } = state;
  const main = [
    ...pictures(state.pictures),
    ...text("cue", state.cue),
    ...(verdict ? verdictBlocks(verdict, words) : []),
    ...text(state.phase === "rest-closed" ? "detail" : "prompt", state.prompt),
    ...text("notice", state.notice),
    ...text("notice", local.notice),
  ];
  if (state.phase === "rating") main.push({ kind: "scale", chosen: local.vividness });
  if (progress && !isStimulus(state)) {
    const value = fill(words.progress, { ...progress });
    main.push({ kind: "bar", label: "", value, fraction: progress.done / (progress.total || 1) });
  }

  let card: Block[] = [];
  if (verdict?.outcome === "given" && verdict.picture) {
    card = [...pictures([verdict.picture]), ...text("given", words.given)];
  } else if (guess) {
    const photo = pictures(guess.hypotheses.slice(0, 1).map(({ picture }) => picture));
    card = [...photo, ...guessBlocks(guess, words), ...candidateBlocks(state.candidates, words)];
  } else if (state.phase === "ready" && state.mode !== "calibration" && state.candidates?.names.length) {
    card = candidateBlocks(state.candidates, words);
  }
  return { ...caption, main, card };
}

/** Steps that end by themselves are part of the experiment, so nothing extra is shown in them. */
export function isStimulus(state: State): boolean {
  return state.duration_s !== null && state.action === null;
}

function verdictBlocks({ outcome, heard, sense }: Verdict, words: Words): Block[] {
  return [...text(outcome, words[outcome]), ...text("title", heard && `“${heard}”`), ...text("detail", sense)];
}

function guessBlocks({ hypotheses, confidence, kind, repeats }: Guess, words: Words): Block[] {
  return [
    ...text("label", words.guess),
    ...text("title", hypotheses[0]?.name),
    bar(words.confidence, confidence),
    ...(kind ? [bar(fill(words.probably, { kind: kind.name }), kind.probability)] : []),
    ...hypotheses.slice(1, LISTED_HYPOTHESES).map(({ name, probability }) => bar(name, probability)),
    ...text("detail", repeats > 1 ? fill(words.repeats, { count: repeats }) : null),
  ];
}

function candidateBlocks(candidates: Candidates | null, words: Words): Block[] {
  if (!candidates) return [];
  const unlisted = candidates.names.length - LISTED_CANDIDATES;
  const names = [
    ...candidates.names.slice(0, LISTED_CANDIDATES),
    ...(unlisted > 0 ? [fill(words.more, { count: unlisted })] : []),
  ];
  return [bar(fill(words.chance, { count: candidates.count }), candidates.chance), ...text("detail", names.join(", "))];
}

function bar(label: string, probability: number): Block {
  return { kind: "bar", label, value: percent(probability), fraction: probability };
}
