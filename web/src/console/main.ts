/** The operator's console. It shows the server's latest messages, so a reload loses nothing. */

import { Connection, type Incoming } from "../connection";
import { Pictures } from "../pictures";
import type { Cap, Day, State, Status } from "../protocol.generated";
import { findToken } from "../token";
import { CapView } from "./cap";
import { offerTelling, showClaims, showTelling } from "./claims";
import { isRecording, showDay } from "./day/day";
import { byId, html, redraw, type Send, toast, write } from "./dom";
import { showAccuracy, showStages } from "./figures";
import { showGuess } from "./guess";
import { offerPairing } from "./pairing";
import { offerControls, showPhase } from "./phase";
import { offerRemarks, showRemarks } from "./remarks";
import { showRunningScore } from "./score";
import { Words } from "./words";

const SILENCE_MS = 3000;
const NO_LINK = "This page needs the console's link. Open the one that the program printed when it last started.";
const LOST = "The session is out of reach, so what is shown is old. Check that it still runs; this page keeps trying.";
const STOPPED = "If the program has stopped, start it again. It opens a new console, which offers to resume.";
const SILENT = "The session has stopped reporting, so what is shown is old. Look at its terminal for the cause.";

let state: State | null = null;
let status: Status | null = null;
/** These two come from `lab` alone, the second while no session runs. */
let day: Day | null = null;
let capCheck: Cap | null = null;
/** Why the page is not live, if it is not. */
let trouble: string | null = "Connecting to the session.";
let silence = 0;

const connection = new Connection({ message: take, lost: () => cutOff(LOST), refused });
const send: Send = (message) => {
  const sent = connection.send(message);
  if (!sent) toast("Not sent: the session is out of reach.");
  return sent;
};
const pictures = new Pictures(show);
const cap = new CapView(send);
const words = new Words(send);

function take(message: Incoming): void {
  cap.take(message);
  switch (message.type) {
    case "welcome":
      trouble = message.role === "operator" ? null : NO_LINK;
      byId<HTMLFieldSetElement>("desk").disabled = trouble !== null;
      break;
    case "state":
      state = message;
      break;
    case "status":
      [status, capCheck] = [message, null];
      trouble = null;
      clearTimeout(silence);
      silence = setTimeout(() => (day && !isRecording(day)) || complain(SILENT), SILENCE_MS);
      break;
    case "cap":
      [status, capCheck, trouble] = [null, message, null];
      clearTimeout(silence);
      break;
    case "day":
      // Only a new page is sure to hold nothing of the last participant.
      if (day && day.visit !== message.visit) location.reload();
      day = message;
      if (!day.amplifier) cap.clear();
      break;
    case "traces":
    case "spectrum":
      return;
    case "picture":
      pictures.add(message);
      return;
    case "refusal":
      toast(message.reason);
      return;
  }
  show();
}

function complain(sentence: string): void {
  trouble = sentence;
  show();
}

/** A console that has outlived its program keeps nothing of the participant. Its token is forgotten by now. */
function refused(reason: string): void {
  if (day) location.reload();
  else cutOff(reason);
}

function cutOff(sentence: string): void {
  clearTimeout(silence);
  byId<HTMLFieldSetElement>("desk").disabled = true;
  complain(sentence);
}

function show(): void {
  document.body.classList.toggle("stale", trouble !== null && state?.phase !== "finished");
  showProblems();
  if (state) {
    showPhase(state, status);
    showGuess(state, pictures, send);
    showTelling(state);
    words.showState(state);
  }
  if (day) showDay(day, send);
  if (trouble === LOST && day) redraw("day-notice", LOST, () => [html("p", { class: "banner" }, STOPPED)]);
  if (status) {
    showRunningScore(status, !["fitting", "finished"].includes(state?.phase ?? "finished"));
    if (!day || isRecording(day)) write("who", `${status.participant} · ${status.session}`);
    showAccuracy(status, state?.simulated ?? false);
    showClaims(status.claims);
    showStages(status.stages);
    showRemarks(status, send);
    words.showTrials(status.trials);
  }
}

function showProblems(): void {
  const finished = state?.phase === "finished" && !capCheck;
  const reported = status ?? capCheck;
  const problems = trouble && !finished ? [trouble] : (reported?.problems ?? []);
  const calm = finished
    ? "The session has ended."
    : reported
      ? "No problem is known."
      : "Waiting for the first report.";
  byId("attention").classList.toggle("alarmed", problems.length > 0);
  write("problem-count", String(problems.length || (reported ? "✓" : "")));
  redraw("problems", [problems, calm], () => (problems.length ? problems : [calm]).map((text) => html("li", {}, text)));
}

for (const closer of document.querySelectorAll("[data-closes]")) {
  closer.addEventListener("click", () => closer.closest("dialog")?.close());
}
// The second click of a double click would land on the next step, or the next photo.
addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
offerControls(send);
offerRemarks(send);
offerTelling(send);
const token = findToken();
if (token) {
  offerPairing(token);
  connection.open(token);
  show();
} else {
  cutOff(NO_LINK);
}
