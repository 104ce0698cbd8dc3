/** The numbers: stream and clock health, running accuracy, and time per stage. */

import type { Accuracy, Cap, Clock, Stage, Status } from "../protocol.generated";
import { hint, html, percent, redraw, svg, table, write } from "./dom";

export function showHealth(report: Status | Cap): void {
  const { stream } = report;
  const measured =
    stream.effective_rate_hz === null || !stream.receiving ? "" : `${stream.effective_rate_hz.toFixed(1)} of `;
  const gaps = `${stream.gaps || "no"} ${stream.gaps === 1 ? "gap" : "gaps"}`;
  const rows: [name: string, value: string, fine: boolean][] = [
    ["Stream", stream.receiving ? stream.name : `silent: ${stream.name}`, stream.receiving],
    ["Rate", `${measured}${stream.nominal_rate_hz} Hz`, !stream.wrong_rate],
  ];
  if (report.type === "status") {
    rows.push(
      ["Recorded", `${minutes(stream.recorded_s)}, ${gaps}`, stream.gaps === 0],
      ["Headset", report.clocks.map(describe).join("; ") || "not connected", report.clocks.length > 0],
    );
  }
  redraw("health", rows, () =>
    rows.flatMap(([name, value, fine]) => [
      html("dt", {}, name),
      html("dd", { class: fine ? "" : "warn", title: value }, fine ? value : `■ ${value}`),
    ]),
  );
}

export function showAccuracy({ accuracy, blind }: Status, simulated: boolean): void {
  write("accuracy-basis", simulated ? "first attempts, simulated" : "first attempts");
  redraw("accuracy", [accuracy, blind], () => {
    if (blind) return [hint("It is withheld, since it would show up the study's shams. The report has it.")];
    if (!accuracy?.trials) return [hint("No trial has been scored yet.")];
    const { hits, trials, chance, low, high, fixed } = accuracy;
    const place = low > chance ? "above" : high < chance ? "below" : "includes";
    return [
      html("p", {}, html("b", {}, percent(hits / trials)), ` best concept: ${hits} of ${trials} right`),
      interval(accuracy),
      hint(`95% interval ${percent(low)} to ${percent(high)}: ${place} chance${fixed ? "" : ", uncued"}`),
    ];
  });
}

export function showStages(stages: Stage[]): void {
  const cells = ({ name, latest_ms, p95_ms }: Stage) => [
    name,
    ...[latest_ms, p95_ms].map((ms) => ms.toFixed(ms < 10 ? 1 : 0)),
  ];
  redraw("stages", stages, () => [
    stages.length ? table(["", "latest", "95th"], stages.map(cells)) : hint("Nothing has been timed yet."),
  ]);
}

export function interval({ hits, trials, chance, low, high }: Accuracy): SVGElement {
  const at = (share: number) => `${100 * share}%`;
  const anchor = chance < 0.2 ? "start" : "middle";
  return svg(
    "svg",
    { "aria-hidden": "true" },
    svg("line", { class: "axis", x1: 0, x2: "100%", y1: 14, y2: 14 }),
    svg("line", { class: "range", x1: at(low), x2: at(high), y1: 14, y2: 14 }),
    svg("line", { class: "chance", x1: at(chance), x2: at(chance), y1: 2, y2: 27 }),
    svg("circle", { cx: at(hits / trials), cy: 14, r: 6 }),
    svg("text", { class: "tick", x: at(chance), y: 40, "text-anchor": anchor }, `chance ${percent(chance)}`),
    svg("text", { class: "tick", x: "100%", y: 40, "text-anchor": "end" }, "100%"),
  );
}

function describe({ uncertainty_ms, drift_ppm }: Clock): string {
  if (uncertainty_ms === 0) return "amplifier's clock";
  return `clock ±${uncertainty_ms.toFixed(1)} ms, ${Math.round(drift_ppm)} ppm`;
}

function minutes(seconds: number): string {
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}
