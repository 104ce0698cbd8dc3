/** Walking round the cloud on a monitor, by dragging, the wheel or the arrow keys. It never moves by itself. */

import { MathUtils, type PerspectiveCamera, Spherical, Vector3 } from "three";

const KEY_TURN = Math.PI / 12;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-KEY_TURN, 0],
  ArrowRight: [KEY_TURN, 0],
  ArrowUp: [0, -KEY_TURN / 3],
  ArrowDown: [0, KEY_TURN / 3],
};
/** The camera aims below the cloud, to leave room for the words. */
const AIM_BELOW_M = 0.2;

export class Orbit {
  private readonly eye = new Spherical(3.6, 1.5, 0);

  constructor(
    private readonly camera: PerspectiveCamera,
    private readonly centre: Vector3,
    canvas: HTMLCanvasElement,
  ) {
    canvas.addEventListener("pointerdown", ({ pointerId }) => canvas.setPointerCapture(pointerId));
    canvas.addEventListener("pointermove", ({ pointerId, movementX, movementY }) => {
      if (canvas.hasPointerCapture(pointerId))
        this.move((-4 * movementX) / innerHeight, (-2 * movementY) / innerHeight);
    });
    canvas.addEventListener("wheel", ({ deltaY }) => this.move(0, 0, 1.06 ** Math.sign(deltaY)), { passive: true });
    addEventListener("keydown", ({ key, target }) => {
      const typing = target instanceof HTMLInputElement && target.value !== "";
      if (ARROWS[key] && !typing) this.move(...ARROWS[key]);
    });
  }

  /** Put the camera where the viewer left it. */
  aim(): void {
    const target = new Vector3(0, -AIM_BELOW_M, 0).add(this.centre);
    this.camera.position.setFromSpherical(this.eye).add(target);
    this.camera.lookAt(target);
  }

  private move(round: number, down: number, zoom = 1): void {
    const { radius, phi, theta } = this.eye;
    this.eye.set(MathUtils.clamp(radius * zoom, 1.4, 4.8), MathUtils.clamp(phi + down, 0.5, 1.65), theta + round);
    this.aim();
  }
}
