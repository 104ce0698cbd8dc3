/** WebXR: entering and leaving, standing the participant before the cloud, and the words and buttons in there. */

import { Euler, MathUtils, Quaternion, Vector3 } from "three";
import { type Block, type Caption, isStimulus, text } from "../display/caption";
import { byId } from "../display/dom";
import type { Stage } from "../display/stage";
import { actionName, chosenName, fill, undoName, wordsFor } from "../display/words";
import { Controllers } from "./controllers";
import type { Pairing } from "./pairing";
import { Panels } from "./panels";
import type { Participant } from "./participant";

const DISTANCE_M = 2.1;

export class Headset {
  session: XRSession | null = null;
  private readonly panels = new Panels();
  private readonly controllers = new Controllers();
  private readonly head = new Vector3();
  private placed = false;
  private previous_s = 0;

  /** `onChange` is called on entering and on leaving. */
  constructor(
    private readonly stage: Stage,
    private readonly participant: Participant,
    private readonly pairing: Pairing,
    private readonly onChange: () => void,
  ) {
    stage.renderer.xr.enabled = true;
    stage.renderer.xr.setFoveation(0.3); // more would blur the panel at the side
    stage.renderer.xr.addEventListener("sessionend", () => this.leave());
    byId("enter-vr").onclick = () => this.enter();
    void this.offer();
  }

  /** Read the controllers. Call first in a frame, so that a press turns that very frame black. */
  poll(frame: XRFrame): void {
    const space = this.stage.renderer.xr.getReferenceSpace();
    const pose = !this.placed && space && frame.getViewerPose(space);
    if (pose) this.place(pose.transform);
    const target = this.pairing.needed ? this.pairing : this.participant;
    if (frame.session.visibilityState === "visible") this.controllers.poll(frame.session.inputSources, target);
  }

  show(caption: Caption): void {
    if (!this.session) return;
    const main = this.pairing.needed ? this.pairing.blocks() : [...caption.main, ...this.hints()];
    this.panels.show({ ...caption, main });
  }

  advance(time_s: number, black: boolean): void {
    const { camera, world } = this.stage;
    this.head.setFromMatrixPosition(camera.matrixWorld);
    this.panels.advance(Math.max(0, time_s - this.previous_s), black, world.centre, this.head);
    this.previous_s = time_s;
  }

  private async offer(): Promise<void> {
    if (!isSecureContext) {
      advise(
        `VR and the microphone need a secure page, and this one came over plain HTTP. Open https://${location.host}, ` +
          `or connect the headset by USB, run "adb reverse tcp:${location.port} tcp:${location.port}" ` +
          `and open http://localhost:${location.port}.`,
      );
    }
    byId("enter-vr").hidden = !(await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false));
  }

  private async enter(): Promise<void> {
    const { renderer, scene, camera } = this.stage;
    // A permission prompt inside VR is refused, or ends the session.
    await this.participant.microphone.open();
    try {
      const session = await navigator.xr?.requestSession("immersive-vr", { requiredFeatures: ["local-floor"] });
      if (!session) return;
      this.session = session;
      this.placed = false;
      session.onvisibilitychange = () => session.visibilityState === "visible" || this.participant.interrupt();
      await renderer.xr.setSession(session);
    } catch (error) {
      void this.session?.end();
      this.session = null;
      // The click counts for a few seconds only, and answering the microphone prompt can take longer.
      advise(`VR did not start (${error instanceof Error ? error.message : error}). Press Enter VR again.`);
      return;
    }
    renderer.xr.getReferenceSpace()?.addEventListener("reset", () => {
      this.placed = false;
    });
    scene.add(this.panels.standing);
    camera.add(this.panels.worn);
    advise("");
    this.participant.interrupt();
    this.onChange();
  }

  private leave(): void {
    const { rig } = this.stage;
    this.session = null;
    this.panels.standing.removeFromParent();
    this.panels.worn.removeFromParent();
    rig.position.setScalar(0);
    rig.rotation.y = 0;
    this.stage.fit();
    this.participant.interrupt();
    this.onChange();
  }

  /** Put the cloud ahead of the participant and a little below their eyes, whether they sit or stand. */
  private place({ position, orientation }: XRRigidTransform): void {
    const { rig, world } = this.stage;
    const facing = new Quaternion(orientation.x, orientation.y, orientation.z, orientation.w);
    rig.rotation.y = -new Euler().setFromQuaternion(facing, "YXZ").y;
    rig.position.set(-position.x, 0, -position.z).applyEuler(rig.rotation);
    rig.position.z += DISTANCE_M;
    world.centre.y = MathUtils.clamp(position.y - 0.1, 1.05, 1.6);
    this.panels.standing.rotation.y = 0;
    this.placed = true;
  }

  private hints(): Block[] {
    const { state, speaking, vividness } = this.participant;
    if (!state || isStimulus(state)) return [];
    const words = wordsFor(state);
    if (speaking) return text("notice", words.speaking);
    const [action, chosen] = [vividness === null ? actionName(state) : words.confirm, chosenName(state)];
    const undo = undoName(state);
    const hints = [
      state.can_speak && `B/Y: ${words.speak}`,
      (state.phase === "rating" || state.demo) && `${words.stick}: ${words.choose}`,
      action && `A/X: ${action}`,
      state.can_drop && `${words.grip}: ${words.drop}`,
      undo && `${words.pressStick}: ${undo}`,
    ];
    return [
      ...text("detail", chosen && fill(words.imagines, { name: chosen })),
      ...text("label", hints.filter(Boolean).join(" · ")),
    ];
  }
}

function advise(advice: string): void {
  byId("vr-advice").textContent = advice;
}
