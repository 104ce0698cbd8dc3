/** The lit surface of a confirmed guess, or of an object that was given. */

import { BufferAttribute, BufferGeometry, DoubleSide, Mesh, Texture, Vector3 } from "three";
import type { SolidFrame, TextureFrame } from "../frames";
import { approach, material, SHAPE_RADIUS_M } from "./shading";
import shader from "./solid.glsl";

export class Solid {
  /** Appeared, given, textured. */
  private readonly look = new Vector3();
  private readonly skin: { value: Texture | null } = { value: null };
  readonly mesh = new Mesh(
    new BufferGeometry(),
    material(
      shader,
      { look: { value: this.look }, skin: this.skin },
      { side: DoubleSide, defines: { RADIUS: SHAPE_RADIUS_M } },
    ),
  );
  readonly reflection = this.mesh.clone();
  private loaded: SolidFrame | null = null;
  private covering: TextureFrame | null = null;
  private wanted = false;

  /** From 0 to 1. */
  get appeared(): number {
    return this.look.x;
  }

  /** `solid` is that of `trial`, or null. A better mesh of the same object takes its place without appearing anew. */
  show(trial: number | null, solid: SolidFrame | null, given: boolean): void {
    const replaced = solid !== null && solid.picture !== this.loaded?.picture;
    if (replaced || (trial !== null && trial !== this.loaded?.trial)) this.look.x = 0;
    this.wanted = solid !== null;
    if (!solid) return;
    this.look.y = given ? 1 : 0;
    if (solid === this.loaded) return;
    this.loaded = solid;
    this.covering = null;
    this.look.z = 0;
    this.mesh.geometry.dispose();
    this.mesh.geometry = this.reflection.geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(solid.positions, 3))
      .setAttribute("normal", new BufferAttribute(solid.normals, 3))
      .setAttribute("tint", new BufferAttribute(solid.colours, 3, true))
      .setIndex(new BufferAttribute(solid.indices, 1));
  }

  /** Lay `texture` on the solid, if it is this solid's. Until it is decoded, vertex colours show. */
  cover(texture: TextureFrame | null): void {
    const solid = this.loaded;
    if (!texture || texture === this.covering || texture.vertices !== solid?.vertices) return;
    if (texture.trial !== solid.trial || texture.picture !== solid.picture) return;
    this.covering = texture;
    const lay = (image: ImageBitmap) => {
      if (this.covering !== texture) return;
      this.skin.value?.dispose();
      this.skin.value = Object.assign(new Texture(image), { flipY: false, anisotropy: 4, needsUpdate: true });
      this.mesh.geometry.setAttribute("uv", new BufferAttribute(texture.uvs, 2, true));
      this.look.z = 1;
    };
    createImageBitmap(texture.file).then(lay, console.warn);
  }

  advance(elapsed_s: number): void {
    this.look.x = approach(this.look.x, this.wanted ? 1 : 0, elapsed_s, this.wanted ? 1.6 : 0.8);
    this.mesh.visible = this.reflection.visible = this.look.x > 0;
  }

  /** Unseen, in the blackout. */
  vanish(): void {
    this.look.x = 0;
  }
}
