/** Draws a snapshot: the world on the canvas, and the caption over it. */

import { Group, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { World } from "../world/world";
import type { Caption } from "./caption";
import { byId } from "./dom";
import { Orbit } from "./orbit";
import { drawOverlay } from "./overlay";
import { patchScene } from "./patch";
import type { Snapshot } from "./snapshot";

const FIELD_OF_VIEW = 44;
const CLOUD_HEIGHT_M = 0.9;

export class Stage {
  readonly renderer = createRenderer();
  readonly scene = new Scene();
  readonly world = new World();
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.1, 200);
  /** Where the headset's own space lies in the world. On a monitor it is the origin. */
  readonly rig = new Group().add(this.camera);
  private readonly orbit = new Orbit(this.camera, this.world.centre, this.renderer.domElement);
  private readonly patch = patchScene();
  private resting = false;
  private black = false;
  private previous_s = 0;

  constructor() {
    this.renderer.sortObjects = false; // things are added in the order of drawing, and sorting allocates
    this.scene.add(this.world.root, this.rig);
    this.fit();
    addEventListener("resize", () => this.fit());
    // Compiling a shader on first use would hold up the first cloud.
    this.renderer.compile(this.scene, this.camera);
  }

  /** Suit the canvas and the camera to the window. */
  fit(): void {
    if (this.renderer.xr.isPresenting) return;
    const aspect = innerWidth / innerHeight;
    Object.assign(this.camera, { fov: FIELD_OF_VIEW, aspect, zoom: Math.min(1, aspect) });
    this.camera.updateProjectionMatrix();
    this.world.centre.y = CLOUD_HEIGHT_M;
    this.orbit.aim();
    this.renderer.setDrawingBufferSize(innerWidth, innerHeight, Math.min(devicePixelRatio, 2));
  }

  show(snapshot: Snapshot, caption: Caption): void {
    const phase = snapshot.state?.phase ?? "";
    this.resting = phase === "rest-open" || phase === "rest-closed";
    document.body.dataset.phase = phase;
    document.documentElement.lang = snapshot.state?.language ?? "en";
    this.world.show(snapshot);
    drawOverlay(caption);
  }

  /** Draw one frame. If `black`, it holds nothing at all, or only the photodiode's `patch`. */
  draw(time_s: number, black: boolean, patch = false): void {
    if (black !== this.black) document.body.classList.toggle("black", black);
    this.black = black;
    if (black || this.resting) this.world.darken();
    else this.world.advance(Math.max(0, time_s - this.previous_s), this.renderer.domElement.height);
    this.previous_s = time_s;
    this.scene.visible = !black;
    this.renderer.render(patch ? this.patch : this.scene, this.camera);
  }
}

function createRenderer(): WebGLRenderer {
  try {
    return new WebGLRenderer({ canvas: byId<HTMLCanvasElement>("world"), antialias: true });
  } catch (error) {
    byId("main").textContent = "This page needs WebGL 2. Turn on the browser's graphics acceleration, and reload.";
    throw error;
  }
}
