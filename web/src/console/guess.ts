/** The leading hypotheses with their photos or, in calibration, what the participant is being shown. */

import type { Pictures } from "../pictures";
import type { Kind, State, Verdict } from "../protocol.generated";
import { button, hint, html, percent, redraw, type Send, toast, write } from "./dom";

const BLOCKED = "That photo will not be shown again. To undo this, open Notes and blocks.";
const OUTCOMES: Record<Verdict["outcome"], string> = {
  solid: "✓ Right.",
  dissolve: "✗ Wrong.",
  given: "✗ Wrong, and no retries are left: the word's object is shown.",
  unknown: "The catalogue lacks this word.",
};

export function showGuess(state: State, pictures: Pictures, send: Send): void {
  const { guess, candidates } = state;
  // A kind's photo is only an example, so it goes under the kind's name.
  const hypotheses = guess?.claim?.example ? [guess.claim, ...guess.claim.rivals] : (guess?.hypotheses ?? []);
  const keys = guess ? guess.hypotheses.map(({ picture }) => picture) : state.pictures;
  const sources = keys.map((key) => pictures.get(key)?.src);
  const cued = state.mode === "calibration";
  write("guess-title", cued ? "Cue" : "Guess");
  write("candidates", candidates ? `among ${candidates.count}, chance ${percent(candidates.chance)}` : "");
  write("reading", reading(state));
  redraw("photos", [hypotheses, keys, sources, cued], () => {
    if (!keys.length) return [hint(`No ${cued ? "picture" : "guess"} is on display.`)];
    return keys.map((key, index) => {
      const block = () => send({ type: "block", picture: key, blocked: true }) && toast(BLOCKED);
      return card(hypotheses[index], sources[index], block);
    });
  });
}

function card(hypothesis: Kind | undefined, source: string | undefined, block: () => void): HTMLElement {
  const photo = html(
    "div",
    { class: "photo" },
    source ? html("img", { src: source, alt: hypothesis?.name ?? "" }) : "",
  );
  if (!hypothesis) return html("figure", {}, photo);
  const { name, probability } = hypothesis;
  const caption = html("figcaption", { title: name }, html("b", {}, percent(probability)), html("span", {}, name));
  const bar = html("progress", { value: probability, "aria-hidden": "true" });
  return html("figure", {}, photo, bar, caption, button("Block", `Hide and block the photo of ${name}`, block));
}

function reading({ guess, verdict, cue }: State): string {
  if (verdict) {
    const outcome = verdict.right_kind ? "◐ Right kind." : OUTCOMES[verdict.outcome];
    return `${outcome} Heard “${verdict.heard}”, taken as ${verdict.sense}`;
  }
  if (!guess) return cue ? `The cue is “${cue}”.` : "";
  const { claim } = guess;
  const repeats = guess.repeats > 1 ? `, from ${guess.repeats} imaginings` : "";
  if (!claim) return `Fog: nothing is claimed${repeats}.`;
  const example = claim.example ? ` Perhaps ${claim.example}.` : "";
  return `Claim: ${claim.name}, ${percent(claim.probability)} (chance ${percent(claim.chance)})${repeats}.${example}`;
}
