/** Where the session is, and the controls that move it. */

import type { State, Status } from "../protocol.generated";
import { byId, counted, enable, type Send, write } from "./dom";

const MODES: Record<State["mode"], string> = { calibration: "Calibration", live: "Live session", replay: "Replay" };
const PHASES: Record<State["phase"], string> = {
  waiting: "Waiting",
  instruction: "Instruction",
  "rest-open": "Rest, eyes open",
  "rest-closed": "Rest, eyes closed",
  preview: "Preview",
  cue: "Cue",
  gap: "Gap",
  ready: "Ready",
  imagine: "Imagining",
  rating: "Rating",
  break: "Break",
  fitting: "Fitting",
  cloud: "Cloud",
  listening: "Listening",
  verdict: "Verdict",
  paused: "Paused",
  finished: "Finished",
};

let step: number | null = null;

export function offerControls(send: Send): void {
  for (const action of ["start", "pause", "skip", "fit"] as const) {
    byId(action).onclick = () => send({ type: "control", action, step });
  }
  byId("end").onclick = () => byId<HTMLDialogElement>("end-dialog").showModal();
  byId("end-now").onclick = () => send({ type: "control", action: "end", step });
}

export function showPhase(state: State, status: Status | null): void {
  const { phase, progress } = state;
  step = state.step;
  byId("simulated").hidden = !state.simulated;
  write("mode", MODES[state.mode] + (state.trial === null ? "" : ` · trial ${state.trial}`));
  write("phase", phase === "preview" && state.cue === null ? "Viewing" : (PHASES[phase] ?? phase));
  write("prompt", status?.outcome ?? [state.notice, state.prompt].filter(Boolean).join(" "));

  byId("progress").hidden = !progress;
  if (progress) {
    Object.assign(byId<HTMLProgressElement>("progress-bar"), { max: progress.total, value: progress.done });
    const noun = state.mode === "calibration" ? "calibration trial" : "trial";
    write("progress-text", `${progress.done} of ${counted(progress.total, noun)}`);
  }

  const live = state.mode !== "replay";
  const steerable = live && !["finished", "fitting", "paused"].includes(phase);
  write("start", phase === "paused" || phase === "break" ? "Resume" : "Start");
  enable("start", live && ["instruction", "break", "paused"].includes(phase));
  enable("pause", steerable);
  enable("skip", steerable);
  enable("end", phase !== "finished");
}
