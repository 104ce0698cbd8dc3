/** What the world's materials share. Uniforms are vectors, which change in place without allocating. */

import { type IUniform, ShaderMaterial, type ShaderMaterialParameters, Vector3 } from "three";
import common from "./common.glsl";

export const shared = {
  centre: { value: new Vector3() },
  lamp: { value: new Vector3() },
  glow: { value: new Vector3() },
  view: { value: new Vector3() },
};

/** Half the size of the leading hypothesis, and of a solid. */
export const SHAPE_RADIUS_M = 0.66;

/** Blending in which alpha 0 adds light and alpha 1 covers. */
export const TRANSLUCENT = { transparent: true, premultipliedAlpha: true, depthWrite: false };

/** `source` holds both stages, under `#ifdef VERTEX` and `#else`. */
export function material(
  source: string,
  uniforms: Record<string, IUniform> = {},
  options: ShaderMaterialParameters = {},
): ShaderMaterial {
  return new ShaderMaterial({
    vertexShader: `#define VERTEX\n${common}\n${source}`,
    fragmentShader: `${common}\n${source}`,
    uniforms: { ...shared, ...uniforms },
    ...options,
  });
}

/** Return `value` moved towards `goal` at a pace that covers 0 to 1 in `span_s`. */
export function approach(value: number, goal: number, elapsed_s: number, span_s: number): number {
  const step = elapsed_s / span_s;
  return Math.min(value + step, Math.max(value - step, goal));
}
