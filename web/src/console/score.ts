/** A calibration's held-out score, block by block, and whether that is enough. */

import type { Accuracy, Status } from "../protocol.generated";
import { byId, enable, hint, html, percent, redraw, svg } from "./dom";

const HEIGHT = 96;
const FEWEST_PLACES = 8;

export function showRunningScore({ running_score, study, outcome }: Status, recording: boolean): void {
  document.body.classList.toggle("calibrating", running_score !== null);
  byId("start").classList.add("primary");
  if (!running_score) return;
  const { scores, enough, scoring } = running_score;
  const last = scores.at(-1);
  enable("fit", recording && last !== undefined);
  byId("fit").classList.toggle("primary", enough && !study);
  byId("start").classList.toggle("primary", !enough || study !== null);
  byId("running-score").classList.toggle("enough", enough);
  redraw("score-chart", scores, () => (last ? [chart(scores, last.chance)] : []));
  redraw("score-words", [last, enough, scoring, study, outcome], () => {
    if (!last) return [hint(scoring ? "Scoring…" : "The first score comes after the second block.")];
    const advice = enough
      ? "✓ That is enough."
      : outcome
        ? ""
        : scoring
          ? "Scoring the last block…"
          : "Not enough yet.";
    return [
      html("p", {}, html("b", {}, percent(last.hits / (last.trials || 1))), ` of ${last.trials} right`),
      html("p", { class: "verdict" }, advice),
      study && !outcome ? hint("The study plans all its blocks: to finish early is flagged.") : "",
    ];
  });
}

function chart(scores: Accuracy[], chance: number): SVGElement {
  const y = (share: number) => 4 + (HEIGHT - 8) * (1 - share);
  const marks = scores.flatMap(({ hits, trials, low, high }, place) => {
    const x = `${22 + (78 * (place + 0.5)) / Math.max(scores.length, FEWEST_PLACES)}%`;
    return [
      svg("line", { class: "range", x1: x, x2: x, y1: y(low), y2: y(high) }),
      svg("circle", { cx: x, cy: y(hits / (trials || 1)), r: 4 }),
      scores.length <= 12
        ? svg("text", { class: "tick", x, y: HEIGHT + 12, "text-anchor": "middle" }, `${trials}`)
        : "",
    ];
  });
  const level = (share: number, name: string, look: string) => [
    svg("line", { class: look, x1: "22%", x2: "100%", y1: y(share), y2: y(share) }),
    svg("text", { class: "tick", x: 0, y: y(share) + 4 }, name),
  ];
  return svg(
    "svg",
    { "aria-hidden": "true" },
    ...level(1, "100%", "grid"),
    ...level(chance, `chance ${percent(chance)}`, "chance"),
    svg("text", { class: "tick", x: 0, y: HEIGHT + 12 }, "trials"),
    ...marks,
  );
}
