/** The particles' buffers: where each belongs now, and where it belonged before the latest cloud. */

import {
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  MathUtils,
  Vector3,
} from "three";

import type { CloudFrame } from "../frames";

export const BUDGET = 30_000;
export const REFLECT_ONE_IN = 6;

/** Position, normal, sRGB, and the probability of the particle's hypothesis over the leader's. */
const STRIDE = 10;

export class Particles {
  readonly geometry = new BufferGeometry();
  /** A sample of the same buffers. */
  readonly reflected = new BufferGeometry();
  /** In sRGB, from 0 to 1. */
  readonly meanColour = new Vector3();
  private readonly now = new InterleavedBuffer(new Float32Array(STRIDE * BUDGET), STRIDE);
  private readonly old = new InterleavedBuffer(new Float32Array(STRIDE * BUDGET), STRIDE);
  private readonly seeds: BufferAttribute;

  constructor() {
    MathUtils.seededRandom(1);
    this.seeds = new BufferAttribute(
      Float32Array.from({ length: 4 * BUDGET }, () => MathUtils.seededRandom()),
      4,
    );
    this.geometry.attributes = this.reflected.attributes = {
      seed: this.seeds,
      position: new InterleavedBufferAttribute(this.now, 3, 0),
      normal: new InterleavedBufferAttribute(this.now, 3, 3),
      tint: new InterleavedBufferAttribute(this.now, 4, 6),
      oldPosition: new InterleavedBufferAttribute(this.old, 3, 0),
      oldNormal: new InterleavedBufferAttribute(this.old, 3, 3),
      oldTint: new InterleavedBufferAttribute(this.old, 4, 6),
    };
    this.reflected.setIndex(Array.from({ length: BUDGET / REFLECT_ONE_IN }, (_, i) => i * REFLECT_ONE_IN));
  }

  /** Make `cloud` the goal. The start is wherever the last morph, `morphed` of the way through, had got to. */
  load(cloud: CloudFrame, morphed: number): void {
    this.remember(morphed);
    const kept = Math.min(1, BUDGET / (cloud.positions.length / 3));
    const leading = cloud.groups[0]?.probability || 1;
    const values = this.now.array;
    let first = 0;
    let count = 0;
    this.meanColour.setScalar(0);
    cloud.groups.forEach((group, rank) => {
      const odds = rank === 0 ? 1 : Math.min(0.99, group.probability / leading);
      const { offset, scale } = seat(rank, odds);
      for (let i = first; i < first + Math.floor(kept * group.particles); i++, count++) {
        const at = STRIDE * count;
        for (let axis = 0; axis < 3; axis++) {
          values[at + axis] = offset.getComponent(axis) + (scale * (cloud.positions[3 * i + axis] ?? 0)) / 32767;
          values[at + 3 + axis] = (cloud.normals[3 * i + axis] ?? 0) / 127;
          values[at + 6 + axis] = (cloud.colours[3 * i + axis] ?? 0) / 255;
        }
        values[at + 9] = odds;
        this.meanColour.add(colour.fromArray(values, at + 6));
      }
      first += group.particles;
    });
    this.meanColour.divideScalar(count || 1);
    this.geometry.setDrawRange(0, count);
    this.reflected.setDrawRange(0, Math.floor(count / REFLECT_ONE_IN));
    this.now.needsUpdate = this.old.needsUpdate = true;
  }

  private remember(morphed: number): void {
    const [old, now] = [this.old.array, this.now.array];
    for (let i = 0; i < BUDGET; i++) {
      const part = MathUtils.smoothstep(morphed - 0.6 * this.seeds.getZ(i), 0, 0.4);
      for (let j = STRIDE * i; j < STRIDE * (i + 1); j++) old[j] = (old[j] ?? 0) * (1 - part) + (now[j] ?? 0) * part;
    }
  }
}

const colour = new Vector3();

/** The leader stands in the middle. Its rivals stand behind it, left and right in turn, as large as they are likely. */
function seat(rank: number, odds: number): { offset: Vector3; scale: number } {
  if (rank === 0) return { offset: new Vector3(), scale: 1 };
  const row = Math.floor((rank - 1) / 2);
  const side = rank % 2 ? -1 : 1;
  const scale = 0.2 + 0.48 * Math.sqrt(odds);
  return {
    offset: new Vector3(
      (1.2 + scale) * side,
      row % 2 ? -0.55 : 0.55,
      (row % 2 ? -0.6 : 0.6) * side - 0.5 - Math.floor(row / 2),
    ),
    scale,
  };
}
