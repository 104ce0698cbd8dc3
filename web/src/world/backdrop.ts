/** The sky, the stars, the floor and the lamp. */

import {
  BackSide,
  BufferGeometry,
  CircleGeometry,
  Float32BufferAttribute,
  MathUtils,
  Mesh,
  type Object3D,
  PlaneGeometry,
  Points,
  SphereGeometry,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import floorShader from "./floor.glsl";
import lampShader from "./lamp.glsl";
import { material, TRANSLUCENT } from "./shading";
import skyShader from "./sky.glsl";
import starShader from "./stars.glsl";

const SKY_RADIUS_M = 90;
const STARS = 3200;

/** In the order of drawing: the floor comes last, and covers the reflections. */
export function backdrop(): Object3D[] {
  const sky = new Mesh(new SphereGeometry(SKY_RADIUS_M, 72, 48), material(skyShader, {}, { side: BackSide }));

  const floor = new Mesh(
    new CircleGeometry(SKY_RADIUS_M, 48).rotateX(-Math.PI / 2),
    material(floorShader, {}, TRANSLUCENT),
  );

  const squares = [1, -1].map((side) => new PlaneGeometry(2, 2).translate(0, 0, side));
  const lamp = new Mesh(mergeGeometries(squares), material(lampShader, {}, TRANSLUCENT));

  return [sky, stars(), lamp, floor];
}

/** Each star comes with its reflection. They are the same for every participant, and do not twinkle. */
function stars(): Points {
  const places: number[] = [];
  const looks: number[] = [];
  MathUtils.seededRandom(7);
  for (let i = 0; i < STARS; i++) {
    const { x, y, z } = new Vector3().setFromSphericalCoords(
      0.95 * SKY_RADIUS_M,
      Math.acos(MathUtils.seededRandom()),
      2 * Math.PI * MathUtils.seededRandom(),
    );
    const look = [MathUtils.seededRandom() ** 7, MathUtils.seededRandom() ** 2];
    places.push(x, y, z, x, -y, z);
    looks.push(...look, ...look);
  }
  const geometry = new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(places, 3))
    .setAttribute("star", new Float32BufferAttribute(looks, 2));
  return new Points(geometry, material(starShader, {}, TRANSLUCENT));
}
