/** What the participant is told to imagine, and how the claims have fared against that. */

import type { Accuracy, State, Tell } from "../protocol.generated";
import { byId, hint, html, onText, percent, redraw, type Send } from "./dom";

let shown = "";

export function offerTelling(send: Send): void {
  const choice = byId<HTMLSelectElement>("told");
  choice.onchange = () => {
    const told = choice.value as Tell["told"];
    byId("these").hidden = told !== "these";
    if (told === "these") byId("these").focus();
    else send({ type: "tell", told, words: [] });
  };
  onText("told-form", "these", (text) => {
    const words = text.split(/[,;]/).map((word) => word.trim());
    send({ type: "tell", told: "these", words: words.filter(Boolean) });
    return false;
  });
}

/** The list follows the session, so a change that was refused does not seem to hold. */
export function showTelling({ candidates, mode, progress }: State): void {
  const choice = byId<HTMLSelectElement>("told");
  byId("told-form").hidden = !candidates || mode !== "live" || progress !== null;
  if (!candidates || shown === JSON.stringify(candidates)) return;
  shown = JSON.stringify(candidates);
  choice.value = candidates.names.length ? "these" : candidates.favoured.length ? "mostly-anchors" : "anything";
  Object.assign(byId("these"), { hidden: choice.value !== "these", value: candidates.names.join(", ") });
}

export function showClaims(claims: Accuracy | null): void {
  redraw("claims", claims, () => {
    if (!claims) return [];
    const { hits, trials, chance, low, high, fixed } = claims;
    const score = ` claims: ${hits} of ${trials} right, chance ${percent(chance)}`;
    return [
      html("p", {}, html("b", {}, percent(hits / trials)), score),
      hint(`95% interval ${percent(low)} to ${percent(high)}; ${fixed ? "cued trials" : "uncued, so no evidence"}`),
    ];
  });
}
