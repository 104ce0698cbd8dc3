/** The participant's page, in a headset or on a monitor. */

import { captionOf } from "../display/caption";
import { Snapshot } from "../display/snapshot";
import { Stage } from "../display/stage";
import { findToken } from "../token";
import { Chooser } from "./chooser";
import { Controls } from "./controls";
import { FrameClock } from "./frame_clock";
import { Headset } from "./headset";
import { Pairing } from "./pairing";
import { Participant } from "./participant";

const snapshot = new Snapshot();
const clock = new FrameClock();
const stage = new Stage();
const participant = new Participant(snapshot);
const controls = new Controls(participant);
const chooser = new Chooser(participant);
const redraw = () => {
  snapshot.changed = true;
};
const pairing = new Pairing(connect, redraw);
const headset = new Headset(stage, participant, pairing, redraw);

function connect(token: string): void {
  snapshot.connecting();
  participant.connection.open(token);
}

const token = findToken();
if (token) connect(token);
else snapshot.refused("");

// Behind a headset's session the page is out of sight as a matter of course.
addEventListener("blur", () => headset.session || participant.interrupt());
document.addEventListener("visibilitychange", () => headset.session || !document.hidden || participant.interrupt());

stage.renderer.setAnimationLoop((_, frame?: XRFrame) => {
  clock.read(frame);
  const { time_s } = clock;
  if (frame) headset.poll(frame);
  participant.advance(clock);
  const { black } = participant;
  // Lettering takes milliseconds, which the first black frame cannot spare.
  if (snapshot.changed && !black) {
    snapshot.changed = false;
    const caption = captionOf(snapshot, participant);
    stage.show(snapshot, caption);
    pairing.show(snapshot.link === "refused");
    headset.show(caption);
    controls.show();
    chooser.show();
  }
  if (frame) headset.advance(time_s, black);
  stage.draw(time_s, black, snapshot.patch === true);
});
