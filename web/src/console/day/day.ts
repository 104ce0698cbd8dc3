/** The lab day: the row of steps, and the page of the one in hand. Without `lab`, none of this shows. */

import type { Day } from "../../protocol.generated";
import { byId, counted, html, redraw, type Send, write } from "../dom";
import { action, checkList, type Page } from "./parts";
import { amplifier, cap, participant } from "./preparing";
import { calibration, live, result } from "./running";
import { sessions } from "./sessions";

const STEPS: Record<Day["step"], [name: string, page: Page]> = {
  amplifier: ["Amplifier", amplifier],
  participant: ["Participant", participant],
  cap: ["Cap", cap],
  calibration: ["Calibrate", calibration],
  result: ["Result", result],
  live: ["Live", live],
  sessions: ["Sessions", sessions],
};

/** Whether a session is being recorded, and has the console's panels. */
export function isRecording(day: Day): boolean {
  return day.running && day.step !== "sessions";
}

let scenes = 0;

export function showDay(day: Day, send: Send): void {
  if (day.scenes > scenes) byId<HTMLDialogElement>("pair-dialog").close();
  scenes = day.scenes;
  const { step, seat, checks, models } = day;
  const [, page] = STEPS[step];
  const held = day.running || day.busy !== null;
  document.body.dataset.view = isRecording(day) ? "session" : step === "cap" ? "cap" : "page";
  document.body.dataset.step = step;
  byId<HTMLFieldSetElement>("day-page").disabled = held;
  redraw("day-page", [step, page.data(day)], () => page.build(day, send));
  redraw("steps", [step, held, seat !== null], () => steps(day, held, send));
  redraw("day-notice", [day.problem, day.busy, day.stoppable, day.news, day.running, step], () => notice(day, send));
  redraw("computer", [checks, models], () => [
    html("h2", {}, "This computer"),
    checkList(checks),
    html("h2", {}, "Models"),
    checkList(models),
  ]);

  const names = (status: string) => models.filter((model) => model.status === status).map(({ name }) => name);
  const failed = [...checks, ...models].filter(({ status }) => status === "fail");
  const trouble = failed.length ? `■ ${counted(failed.length, "fault")}: see step 1` : "";
  write("loading", trouble || (names("loading").length ? `Loading: ${names("loading").join(", ")}…` : ""));
  write("scenes", day.scenes ? `● ${counted(day.scenes, "scene")} connected` : "■ No scene");
  byId("scenes").classList.toggle("warn", day.scenes !== 1);
  byId<HTMLAnchorElement>("scene-link").href = day.scene_link;
  byId<HTMLAnchorElement>("audience-link").href = day.audience_link;
  if (!isRecording(day)) {
    write("who", [seat?.person.id, seat?.study, day.amplifier?.name].filter(Boolean).join(" · "));
    byId("simulated").hidden = !day.amplifier?.simulated;
  }
}

function steps(day: Day, held: boolean, send: Send): HTMLElement[] {
  const buttons = (Object.keys(STEPS) as Day["step"][]).map((step, place) => {
    const made = action(`${place + 1} ${STEPS[step][0]}`, () => send({ type: "turn", step }));
    if (step === day.step) made.ariaCurrent = "step";
    return Object.assign(made, { disabled: held || (place > 1 && !day.seat) });
  });
  const next = action("8 Next participant", () => send({ type: "dismiss" }));
  return [...buttons, Object.assign(next, { disabled: held || !day.seat })];
}

function notice(day: Day, send: Send): HTMLElement[] {
  if (day.running && !isRecording(day)) {
    const stop = action("Stop the replay", () => send({ type: "control", action: "end", step: null }));
    return [html("p", { class: "banner calm" }, "The replay plays once a scene or the audience page is open. ", stop)];
  }
  const stop = day.stoppable ? action("Stop", () => send({ type: "control", action: "end", step: null })) : "";
  if (day.busy) return [html("p", { class: "banner calm" }, `${day.busy}… `, stop)];
  if (day.problem) return [html("p", { class: "banner" }, day.problem)];
  return day.news ? [html("p", { class: "banner calm" }, day.news)] : [];
}
