/** The scene for a projector. It sends nothing but its hello. */

import { Connection, now } from "../connection";
import { captionOf } from "../display/caption";
import { Snapshot } from "../display/snapshot";
import { Stage } from "../display/stage";
import { findToken } from "../token";

const snapshot = new Snapshot();
const stage = new Stage();

const token = findToken();
if (token) new Connection(snapshot).open(token);
else snapshot.refused("Open the audience link that the session printed.");

stage.renderer.setAnimationLoop(() => {
  if (snapshot.changed && !snapshot.imagining) {
    snapshot.changed = false;
    stage.show(snapshot, captionOf(snapshot, { notice: null, vividness: null }));
  }
  stage.draw(now(), snapshot.imagining);
});
