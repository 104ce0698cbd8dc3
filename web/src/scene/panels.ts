/** The caption in the headset. Its panels stand by the cloud, and follow someone who walks round it. */

import { CanvasTexture, Group, Mesh, PlaneGeometry, Vector2, type Vector3 } from "three";
import type { Block, Caption } from "../display/caption";
import { approach, material, TRANSLUCENT } from "../world/shading";
import { letter, type Sheet } from "./lettering";
import shader from "./panel.glsl";

/** The panels stay put until the viewer is this far round, in radians, so that they do not swim. */
const SLACK = 0.17;

class Panel {
  readonly mesh: Mesh;
  private readonly canvas = document.createElement("canvas");
  private readonly texture = new CanvasTexture(this.canvas);

  constructor(width: number, height: number, width_m: number, fade: Vector2) {
    Object.assign(this.canvas, { width, height });
    Object.assign(this.texture, { premultiplyAlpha: true, anisotropy: 4 });
    this.mesh = new Mesh(
      new PlaneGeometry(width_m, (width_m * height) / width),
      material(shader, { lettering: { value: this.texture }, fade: { value: fade } }, TRANSLUCENT),
    );
  }

  show(blocks: Block[], sheet: Sheet): void {
    const pen = this.canvas.getContext("2d");
    this.mesh.visible = blocks.length > 0;
    if (!pen || !this.mesh.visible) return;
    letter(pen, blocks, sheet);
    this.texture.needsUpdate = true;
  }
}

export class Panels {
  private readonly fade = new Vector2(1, 0);
  private readonly middle = new Panel(1024, 800, 1.6, this.fade);
  private readonly low = new Panel(1200, 420, 1.35, this.fade);
  private readonly card = new Panel(520, 960, 0.64, this.fade);
  private readonly mark = new Panel(600, 110, 0.36, this.fade);
  /** Belongs in the world. */
  readonly standing = new Group().add(this.middle.mesh, this.low.mesh, this.card.mesh);
  /** Belongs on the camera, so that it is always in view. */
  readonly worn = new Group().add(this.mark.mesh);

  constructor() {
    this.low.mesh.position.set(0, -0.7, 0.75);
    this.low.mesh.rotation.x = -0.5;
    this.card.mesh.position.set(1.08, 0, 0.35);
    this.card.mesh.rotation.y = -0.55;
    this.mark.mesh.position.set(0, 0.56, -1.2);
    this.mark.mesh.rotation.x = 0.43;
  }

  show({ main, low, card, mark }: Caption): void {
    this.middle.show(low ? [] : main, { anchor: 0.5, backed: false });
    this.low.show(low ? main : [], { anchor: 0, backed: true });
    this.card.show(card, { anchor: 0.5, backed: true });
    this.mark.show(mark, { anchor: 0.5, backed: false });
  }

  advance(elapsed_s: number, black: boolean, centre: Vector3, head: Vector3): void {
    this.fade.x = black ? 0 : approach(this.fade.x, 1, elapsed_s, 0.5);
    const { position, rotation } = this.standing;
    position.copy(centre);
    const turn = Math.atan2(head.x - centre.x, head.z - centre.z) - rotation.y;
    const off = Math.atan2(Math.sin(turn), Math.cos(turn));
    rotation.y += black ? off : Math.sign(off) * Math.max(0, Math.abs(off) - SLACK);
  }
}
