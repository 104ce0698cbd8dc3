/** The steps round a session: starting a calibration, reading its result, and going live. */

import type { CalibrationResult, Day, GoLive, Seat } from "../../protocol.generated";
import { counted, hint, html, percent, type Send } from "../dom";
import { interval } from "../figures";
import { action, checkList, form, heading, offer, option, type Page } from "./parts";

const ADVICE: Record<CalibrationResult["advice"], string> = {
  ready: "✓ Ready",
  "record-more": "Record more",
  "no-signal": "No signal",
  confounded: "■ Confounded",
};
const CANDIDATES: [value: string, name: string, detail: string][] = [
  ["all", "Anything", "in the catalogue"],
  ["mostly-anchors", "Mostly the anchors", "and now and then something else"],
  ["anchors", "One of the anchors", "which is the easiest"],
  ["these", "One of these words", ""],
];

export const calibration: Page = {
  data: (day) => [day.seat, day.amplifier],
  build(day, send) {
    const { result = null } = day.seat ?? {};
    const open = unfinished(day.seat, "calibration", send);
    const start = (more: boolean) => () => send({ type: "calibrate", more });
    const pace =
      day.amplifier?.key === "simulator"
        ? "The simulated participant does it by itself, faster than life, and waits for you at each break."
        : "The participant is told what to do in the scene.";
    const how = `Rest, pictures of the anchors, practice, and then blocks until the score says enough. ${pace}`;
    if (!result) {
      const fresh = offer("A new calibration", how, action("Calibrate", start(false), !open.length));
      return [
        ...heading("Calibrate", "The decoder learns this person from a few objects, the anchors."),
        ...open,
        fresh,
      ];
    }
    const { advice, aligned, study } = result;
    const planned = day.seat?.study ?? null;
    const foreign = planned !== null && planned !== study;
    const best = open.length ? null : foreign || advice === "confounded" ? "new" : advice === "ready" ? "live" : "more";
    const goLive = () => send({ type: "turn", step: "live" });
    const realign = "A short rest fits their model to how the cap sits today, and the live session follows.";
    const warning = foreign ? ` It was not made under the study ${planned}, so a session on it is flagged.` : "";
    const more = action("Record more", start(true), best === "more");
    return [
      ...heading("Calibrate, or re-align", `They have a calibration. Its advice: ${ADVICE[advice]}.${warning}`),
      ...open,
      aligned
        ? offer("Go live", "The model fits the cap as it sits now.", action("Go live", goLive, best === "live"))
        : offer("Re-align", realign, action("Re-align and go live", goLive, best === "live")),
      advice === "confounded" ? "" : offer("More blocks", "The same anchors, fitted with the earlier trials.", more),
      offer(
        "A new calibration",
        "It starts with no learnt words. The old one is kept.",
        action("Calibrate", start(false), best === "new"),
      ),
    ];
  },
};

export const result: Page = {
  data: (day) => day.seat?.result,
  build({ seat }, send) {
    if (!seat?.result) return uncalibrated("No result yet", send);
    const { advice, reason, score, anchors, checks, simulated } = seat.result;
    const ready = advice === "ready";
    const more = advice !== "confounded";
    const again = () => send({ type: "calibrate", more });
    return [
      html("h3", { class: `advice ${advice}` }, ADVICE[advice]),
      html("p", { class: "lead" }, `${simulated ? "Simulated EEG. " : ""}${reason}`),
      html(
        "div",
        { class: "score" },
        html(
          "p",
          {},
          html("b", {}, percent(score.hits / (score.trials || 1))),
          ` of ${counted(score.trials, "held-out trial")} right`,
        ),
        score.trials ? interval(score) : "",
        hint(`95% interval ${percent(score.low)} to ${percent(score.high)}, among ${anchors.join(", ")}.`),
      ),
      checkList(checks),
      html(
        "div",
        { class: "line" },
        action("Go live", () => send({ type: "turn", step: "live" }), ready),
        action(more ? "Record more" : "Calibrate anew", again, !ready),
      ),
    ];
  },
};

export const live: Page = {
  data: (day) => day.seat,
  build({ seat }, send) {
    if (!seat?.result) return uncalibrated("Go live", send);
    const { aligned, anchors, advice } = seat.result;
    const words = html("input", { name: "words", "aria-label": "Words", placeholder: "dog, cup, apple" });
    const planned = option(
      "radio",
      "among",
      "",
      true,
      `As the study ${seat.study} lays down. Any other choice is flagged`,
    );
    const choices = CANDIDATES.map(([value, name, detail], place) =>
      option("radio", "among", value, !seat.study && !place, name, " ", html("small", {}, detail)),
    );
    words.oninput = () => choices.at(-1)?.click();
    const start = (values: FormData) => {
      const among = String(values.get("among"));
      const listed = String(values.get("words"))
        .split(",")
        .map((word) => word.trim());
      const candidates = (among === "these" ? listed.filter(Boolean) : among || null) as GoLive["candidates"];
      send({ type: "go-live", candidates, realign: values.has("realign") });
    };
    const fog =
      advice === "ready"
        ? ""
        : ` The calibration is not ready, so expect ${advice === "confounded" ? "only" : "mostly"} fog.`;
    return [
      ...heading("Go live", `The anchors are ${anchors.join(", ")}.${fog}`),
      ...unfinished(seat, "live", send),
      form(
        "Start the session",
        start,
        html("b", {}, "The participant is told to imagine"),
        seat.study ? planned : "",
        ...choices,
        words,
        option(
          "checkbox",
          "realign",
          "yes",
          !aligned,
          "Re-align first, with a short rest ",
          html("small", {}, "needed whenever the cap has been off"),
        ),
      ),
    ];
  },
};

function uncalibrated(title: string, send: Send): HTMLElement[] {
  const back = action("Go to Calibrate", () => send({ type: "turn", step: "calibration" }), true);
  return [...heading(title, "This participant has no calibration."), html("div", { class: "line" }, back)];
}

/** The latest session, if it is of this kind and can go on. */
function unfinished(seat: Seat | null, mode: Day["step"], send: Send): HTMLElement[] {
  const session = seat?.sessions[0];
  if (session?.mode !== mode || !(session.resumable || session.unfitted)) return [];
  const ask = (what: "resume" | "fit") => () => send({ type: "revisit", session: session.id, action: what });
  return [
    offer(
      `The session of ${session.began}`,
      `It has ${counted(session.trials, "trial")}.${session.resumable ? " It can go on, if the cap has stayed on." : ""}`,
      session.unfitted ? action("Fit what there is", ask("fit")) : "",
      session.resumable ? action("Resume", ask("resume"), mode === "calibration") : "",
    ),
  ];
}
