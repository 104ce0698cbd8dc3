/** The guess as particles: it gathers, morphs, condenses and dissolves. The motion itself is in cloud.glsl. */

import { Points, Vector2, Vector3, Vector4 } from "three";
import type { CloudFrame } from "../frames";
import type { Verdict } from "../protocol.generated";
import shader from "./cloud.glsl";
import { Particles } from "./particles";
import { approach, material, SHAPE_RADIUS_M, shared, TRANSLUCENT } from "./shading";

const FOG_GLOW = new Vector3(0.12, 0.2, 0.6);

export class Cloud {
  readonly points: Points;
  readonly reflection: Points;
  private readonly particles = new Particles();
  /** Gathered, coherent, scattered, morphed. */
  private readonly form = new Vector4(0, 0, 0, 1);
  /** Confirmed, replaced by the solid. */
  private readonly ending = new Vector2();
  private readonly colour = FOG_GLOW.clone();
  private loaded: CloudFrame | null = null;
  private wanted = false;
  private withheld = false;
  private verdict: Verdict | null = null;

  constructor() {
    const paint = (spread: number) =>
      material(
        shader,
        { form: { value: this.form }, ending: { value: this.ending } },
        { ...TRANSLUCENT, defines: { RADIUS: SHAPE_RADIUS_M, SPREAD: spread.toFixed(1) } },
      );
    this.points = new Points(this.particles.geometry, paint(1));
    this.reflection = new Points(this.particles.reflected, paint(2.2));
  }

  /** `cloud` is that of `trial`, or null until it comes. A `repeat` goes on from the cloud before it. */
  show(trial: number | null, cloud: CloudFrame | null, repeat: boolean, verdict: Verdict | null): void {
    this.wanted = cloud !== null;
    this.withheld = !cloud && (trial !== null || this.withheld);
    if (!cloud) return;
    this.verdict = verdict;
    if (cloud === this.loaded) return;
    const continues = this.form.x > 0 && (cloud.trial === this.loaded?.trial || repeat);
    this.particles.load(cloud, this.form.w);
    this.loaded = cloud;
    if (continues) {
      this.form.w = 0;
    } else {
      this.form.set(0, cloud.coherence, 0, 1);
      this.ending.set(0, 0);
    }
  }

  /** Whether the particles are still on their way to the latest shape. */
  get morphing(): boolean {
    return this.form.w < 1;
  }

  /** Unseen, in the blackout. It keeps its form, in case the next cloud is a repeat. */
  vanish(): void {
    this.withheld = true;
  }

  /** `solidity` is how much of the solid has appeared. */
  advance(elapsed_s: number, solidity: number): void {
    const { form, ending } = this;
    const outcome = this.verdict?.outcome;
    const condenses = outcome === "solid" || (outcome === "given" && this.verdict?.right_kind);
    const wrong = !condenses && (outcome === "dissolve" || outcome === "given");
    form.x = approach(form.x, this.wanted ? 1 : 0, elapsed_s, this.wanted ? 2.2 : 1.2);
    form.y = approach(form.y, this.loaded?.coherence ?? 0, elapsed_s, 3);
    form.z = approach(form.z, wrong ? 1 : 0, elapsed_s, 2.6);
    form.w = approach(form.w, 1, elapsed_s, 1.8);
    ending.x = approach(ending.x, condenses ? 1 : 0, elapsed_s, 0.9);
    ending.y = solidity;

    const presence = this.withheld ? 0 : form.x * (1 - form.z);
    const firmness = Math.max(form.y, ending.x);
    this.points.visible = this.reflection.visible = presence > 0;
    this.colour.lerp(this.particles.meanColour, Math.min(1, elapsed_s));
    shared.glow.value.lerpVectors(FOG_GLOW, this.colour, firmness).multiplyScalar(presence * (0.5 + 0.5 * firmness));
  }
}
