/** Everything that there is to read, as blocks that both the page and the headset's panels can draw. */

import type { Candidates, Guess, State, Verdict } from "../protocol.generated";
import type { Snapshot } from "./snapshot";
import { fill, percent, type Words, wordsFor } from "./words";

const LISTED_HYPOTHESES = 4;
const LISTED_CANDIDATES = 12;

export type TextStyle =
  "cue" | "title" | "prompt" | "notice" | "detail" | "label" | "mark" | "example" | Verdict["outcome"] | "rightKind";

export type Block =
  | { kind: "text"; style: TextStyle; text: string }
  | { kind: "pictures"; images: HTMLImageElement[]; example?: boolean }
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

  const pictures = (keys: string[], example = false): Block[] => {
    const images = keys.flatMap((key) => snapshot.pictures.get(key) ?? []);
    return images.length ? [{ kind: "pictures", images, example }] : [];
  };
  const { guess, verdict, progress } = state;
  const main = [
    ...pictures(state.pictures),
    ...text("cue", state.cue),
    ...(verdict ? verdictBlocks(verdict, words) : guess ? claimBlocks(guess, words) : []),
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
    const decoded = verdict.right_kind && guess?.claim ? [bar(guess.claim.name, guess.claim.probability)] : [];
    card = [...pictures([verdict.picture]), ...text("given", words.given), ...decoded];
  } else if (guess) {
    const example = guess.kind !== null && verdict?.outcome !== "solid";
    const photo = pictures(guess.claim ? guess.hypotheses.slice(0, 1).map(({ picture }) => picture) : [], example);
    card = [...photo, ...guessBlocks(guess, words), ...candidateBlocks(state.candidates, words, !guess.claim)];
  } else if (state.phase === "ready" && state.mode !== "calibration" && isTold(state.candidates)) {
    card = candidateBlocks(state.candidates, words, true);
  }
  return { ...caption, main, card };
}

/** Steps that end by themselves are part of the experiment, so nothing extra is shown in them. */
export function isStimulus(state: State): boolean {
  return state.duration_s !== null && state.action === null;
}

function isTold(candidates: Candidates | null): boolean {
  return Boolean(candidates?.names.length || candidates?.favoured.length);
}

function verdictBlocks({ outcome, heard, sense, right_kind }: Verdict, words: Words): Block[] {
  const style = right_kind ? "rightKind" : outcome;
  return [...text(style, words[style]), ...text("title", heard && `“${heard}”`), ...text("detail", sense)];
}

/** Under the cloud: "An animal, 72%. Perhaps a dog". */
function claimBlocks({ claim }: Guess, words: Words): Block[] {
  if (!claim) return text("title", words.fog);
  const name = claim.name.charAt(0).toUpperCase() + claim.name.slice(1);
  return [
    ...text("title", fill(words.claim, { name, percent: percent(claim.probability) })),
    ...text("example", claim.example && fill(words.perhaps, { name: claim.example })),
  ];
}

function guessBlocks({ hypotheses, claim, repeats }: Guess, words: Words): Block[] {
  const rows = (claim ? [claim, ...claim.rivals] : hypotheses).slice(0, LISTED_HYPOTHESES);
  const [first, ...others] = rows.map(({ name, probability }) => bar(name, probability));
  return [
    ...text("label", claim ? (claim.example ? words.aKind : words.aConcept) : words.guess),
    ...(first ? [first] : []),
    ...text("detail", claim && fill(words.withoutEeg, { percent: percent(claim.chance) })),
    ...others,
    ...text("detail", repeats > 1 ? fill(words.repeats, { count: repeats }) : null),
  ];
}

function candidateBlocks(candidates: Candidates | null, words: Words, withChance: boolean): Block[] {
  if (!candidates) return [];
  const all = candidates.favoured.length ? candidates.favoured : candidates.names;
  const unlisted = all.length - LISTED_CANDIDATES;
  const more = unlisted > 0 ? [fill(words.more, { count: unlisted })] : [];
  const names = [...all.slice(0, LISTED_CANDIDATES), ...more].join(", ");
  return [
    ...(withChance ? [bar(fill(words.chance, { count: candidates.count }), candidates.chance)] : []),
    ...text("detail", candidates.favoured.length ? fill(words.mostly, { names }) : names),
  ];
}

function bar(label: string, probability: number): Block {
  return { kind: "bar", label, value: percent(probability), fraction: probability };
}
