/** Everything that goes dark: the backdrop, the columns, the cloud and the solid, with their reflections. */

import { Group } from "three";
import type { Snapshot } from "../display/snapshot";
import { backdrop } from "./backdrop";
import { Cloud } from "./cloud";
import { Columns } from "./columns";
import { approach, shared } from "./shading";
import { Solid } from "./solid";

const WRAP_S = 200 * Math.PI;
const DAWN_S = 0.7;

export class World {
  readonly root = new Group();
  /** The middle of the cloud. */
  readonly centre = shared.centre.value;
  private readonly columns = new Columns();
  private readonly cloud = new Cloud();
  private readonly solid = new Solid();
  private guessing = false;
  /** Whether the cloud flows into the solid, which then waits for it. */
  private flows = false;

  constructor() {
    const { columns, cloud, solid } = this;
    const mirror = new Group().add(columns.mesh.clone(), cloud.reflection, solid.reflection);
    mirror.scale.y = -1;
    this.root.add(columns.mesh, solid.mesh, mirror, ...backdrop(), cloud.points);
    // The shaders place the vertices, so the geometry's bounds say nothing.
    this.root.traverse((object) => {
      object.frustumCulled = false;
    });
  }

  show({ state, trial, cloud, solid, texture }: Snapshot): void {
    const verdict = state?.verdict?.trial === trial ? state.verdict : null;
    this.flows = verdict?.right_kind ?? false;
    this.guessing = trial !== null;
    this.cloud.show(trial, cloud, (state?.guess?.repeats ?? 1) > 1, verdict);
    this.solid.show(trial, solid, verdict?.outcome === "given");
    this.solid.cover(texture);
  }

  /** Go dark at once. The next `advance` brings the light back slowly. */
  darken(): void {
    this.root.visible = false;
    shared.view.value.y = 0;
    this.columns.topple();
    this.cloud.vanish();
    this.solid.vanish();
  }

  advance(elapsed_s: number, heightPixels: number): void {
    const view = shared.view.value;
    view.set((view.x + elapsed_s) % WRAP_S, approach(view.y, 1, elapsed_s, DAWN_S), heightPixels);
    const heading = 0.85 * Math.sin(0.06 * view.x - 0.9);
    shared.lamp.value.set(5.2 * Math.sin(heading), 2.3 + 0.3 * Math.sin(0.11 * view.x), -5.2 * Math.cos(heading));
    this.root.visible = true;
    this.columns.advance(elapsed_s, this.guessing);
    this.solid.advance(this.flows && this.cloud.morphing ? 0 : elapsed_s);
    this.cloud.advance(elapsed_s, this.solid.appeared);
  }
}
