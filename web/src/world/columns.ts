/** Four broken columns in one mesh. Their upper drums lie on the floor, and rise into place with the cloud. */

import {
  BoxGeometry,
  type BufferGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  MathUtils,
  Mesh,
  Vector2,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import shader from "./columns.glsl";
import { approach, material } from "./shading";

const RING_M = 6.6;
const RADIUS_M = 0.27;
const DRUM_M = 0.52;
const PLINTH_M = 0.2;
const FLUTES = 16;
const COLUMNS = [
  { heading: -0.72, drums: 6, unfallen: 2 },
  { heading: -0.47, drums: 5, unfallen: 3 },
  { heading: 0.47, drums: 6, unfallen: 4 },
  { heading: 0.72, drums: 5, unfallen: 2 },
];

export class Columns {
  private readonly assembly = new Vector2();
  readonly mesh: Mesh;

  constructor() {
    MathUtils.seededRandom(3);
    const geometry = mergeGeometries(COLUMNS.flatMap(column));
    this.mesh = new Mesh(geometry, material(shader, { assembly: { value: this.assembly } }));
  }

  /** Unseen, in the blackout. */
  topple(): void {
    this.assembly.x = 0;
  }

  advance(elapsed_s: number, whole: boolean): void {
    this.assembly.x = approach(this.assembly.x, whole ? 1 : 0, elapsed_s, whole ? 3.5 : 6);
  }
}

function column({ heading, drums, unfallen }: (typeof COLUMNS)[number]): BufferGeometry[] {
  const at = (y: number) => new Vector3(RING_M * Math.sin(heading), y, -RING_M * Math.cos(heading));
  const plinth = new BoxGeometry(0.78, PLINTH_M, 0.78).rotateY(-heading);
  const torus = new CylinderGeometry(RADIUS_M + 0.04, RADIUS_M + 0.09, 0.1, 32).translate(0, 0.15, 0);
  const pieces = [plinth, torus].map((geometry) => piece(geometry, at(PLINTH_M / 2)));

  const joints = Array.from({ length: drums + 1 }, (_, i) => fracture(i === unfallen || i === drums ? 0.15 : 0.03));
  for (let i = 0; i < drums; i++) {
    const standing = at(PLINTH_M + (i + 0.5) * DRUM_M);
    const bearing = heading * 4 + 2.2 * i + MathUtils.seededRandom();
    const fallen = new Vector3()
      .setFromCylindricalCoords(0.95 + 0.4 * MathUtils.seededRandom(), bearing, 0)
      .add(at(RADIUS_M - 0.03));
    const geometry = drum(i, joints.slice(i, i + 2));
    pieces.push(piece(geometry, standing, i < unfallen ? standing : fallen, (i - unfallen) / (drums - unfallen)));
  }
  return pieces;
}

type Fracture = (x: number, z: number) => number;

/** The uneven surface where two drums meet, as a height over the unit disc. */
function fracture(depth_m: number): Fracture {
  const [a, b, c] = [6 * MathUtils.seededRandom(), 6 * MathUtils.seededRandom(), 6 * MathUtils.seededRandom()];
  return (x, z) =>
    depth_m * (x * Math.cos(a) + z * Math.sin(a) + 0.4 * Math.sin(4 * x + b) + 0.25 * Math.sin(9 * z + 3 * x + c));
}

function drum(level: number, joints: Fracture[]): BufferGeometry {
  const geometry = new CylinderGeometry(1, 1, 2, 4 * FLUTES);
  const points = geometry.getAttribute("position");
  for (let i = 0; i < points.count; i++) {
    const [x, end, z] = [points.getX(i), points.getY(i), points.getZ(i)];
    const flute = Math.abs(Math.sin((FLUTES / 2) * Math.atan2(x, z)));
    const radius = RADIUS_M * (1 - 0.02 * (level + end / 2)) * (1 - 0.08 * flute);
    const height = end * (DRUM_M / 2 - 0.005) + (joints[end > 0 ? 1 : 0]?.(x, z) ?? 0);
    points.setXYZ(i, x * radius, height, z * radius);
  }
  geometry.computeVertexNormals();
  // The ends are fans of thin triangles, which their own normals would give away.
  const normals = geometry.getAttribute("normal");
  for (let i = 2 * (4 * FLUTES + 1); i < normals.count; i++) normals.setXYZ(i, 0, Math.sign(normals.getY(i)), 0);
  return geometry;
}

function piece(geometry: BufferGeometry, standing: Vector3, fallen = standing, lateness = 0): BufferGeometry {
  const { count } = geometry.getAttribute("position");
  const everywhere = (values: number[]) => new Float32BufferAttribute(Array(count).fill(values).flat(), 4);
  return geometry
    .setAttribute("standing", everywhere([...standing, lateness]))
    .setAttribute("fallen", everywhere([...fallen, 2 * Math.PI * MathUtils.seededRandom()]));
}
