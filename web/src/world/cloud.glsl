varying vec4 paint;

#ifdef VERTEX
uniform vec4 form; // each from 0 to 1: gathered, coherent, scattered, morphed
uniform vec2 ending; // each from 0 to 1: confirmed, replaced by the solid

attribute vec4 seed; // uniform random numbers
attribute vec4 tint; // sRGB, and its hypothesis's probability over the leader's
attribute vec3 oldPosition;
attribute vec3 oldNormal;
attribute vec4 oldTint;

const mat3 TWIST = mat3(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);

// This field is its own curl, so it has no divergence: it stirs particles and never piles them up.
vec3 eddies(vec3 p) {
  return sin(p.zxy) + cos(p.yzx);
}

// Three octaves of it, each turned and drifting its own way.
vec3 curlNoise(vec3 p) {
  vec3 turned = TWIST * p;
  return 0.3 * eddies(1.9 * p + SECONDS * vec3(0.11, -0.16, 0.07))
    + 0.42 * eddies(3.3 * turned + SECONDS * vec3(-0.13, 0.09, 0.19) + 2.0) * TWIST
    + 0.2 * TWIST * eddies(6.7 * (p * TWIST) + SECONDS * vec3(0.23, 0.17, -0.21) + 4.0);
}

vec3 carry(vec3 p, float reach) {
  for (int i = 0; i < 6; i++) p += curlNoise(p) * (reach / 6.0);
  return p;
}

void main() {
  // Particles change shape a few at a time, so that the cloud never collapses. particles.ts does the same sum.
  float morphed = smoothstep(0.0, 0.4, form.w - 0.6 * seed.z);
  vec3 home = mix(oldPosition, position, morphed);
  vec3 facing = normalize(mix(oldNormal, normal, morphed) + 1e-4);
  vec4 own = mix(oldTint, tint, morphed);

  float leads = step(0.999, own.a);
  float coherence = mix(form.y * sqrt(own.a), leads, ending.x);
  float gathered = smoothstep(0.0, 0.65, form.x - 0.35 * seed.w);
  float scattered = smoothstep(0.0, 0.6, form.z - 0.25 * seed.w - 0.075 * (1.0 - home.y));

  // The share of particles that hold the shape grows with coherence. The others drift as fog.
  float holds = smoothstep(-0.08, 0.08, 1.22 * pow(coherence, 0.7) - 0.25 - seed.x) * gathered;
  float heading = 6.2832 * seed.y;
  float height = 2.0 * seed.z - 1.0;
  vec3 outward = vec3(sqrt(1.0 - height * height) * vec2(cos(heading), sin(heading)), height).xzy;
  // Fog starts on thin shells, which the flow draws out into veils.
  float haze = step(0.88, seed.w);
  vec3 fog = outward * (0.5 + 0.27 * floor(fract(seed.x * 61.0) * 3.0) + 0.03 * seed.w);
  fog = mix(fog, home, 0.5 * coherence) * (1.0 + 0.6 * sqrt(form.y) + 1.6 * (1.0 - gathered));

  float doubt = 1.0 - coherence;
  vec3 p = mix(fog, home + outward * 0.05 * doubt * doubt * seed.w, holds);
  p = carry(p, mix(0.85, 0.006 + 0.14 * doubt * doubt, holds) + 0.9 * scattered + 0.5 * morphed * (1.0 - morphed));
  p.xz *= mix(1.15, 1.0, holds) + 0.7 * scattered;
  p.y = p.y * mix(0.8, 1.0, holds) + 1.1 * scattered * scattered;
  holds *= 1.0 - smoothstep(0.0, 0.5, scattered);

  vec3 place = centre + RADIUS * p;
  vec4 world = modelMatrix * vec4(place.x, abs(place.y), place.z, 1.0);
  vec4 eye = viewMatrix * world;
  gl_Position = projectionMatrix * eye;

  float towards = dot(mat3(modelMatrix) * facing, normalize(cameraPosition - world.xyz));
  float rim = pow(1.0 - abs(towards), 3.0);
  vec3 lit = fromSrgb(own.rgb) * (0.62 + 0.4 * max(dot(facing, vec3(-0.4, 0.7, 0.6)), 0.0) + 0.4 * lighting(place, facing));
  lit += vec3(0.012, 0.02, 0.045) + vec3(0.04, 0.11, 0.26) * rim;
  vec3 mist = mix(vec3(0.05, 0.3, 0.9), vec3(0.42, 0.16, 0.95), smoothstep(-0.7, 0.7, outward.x + 0.4 * outward.y));
  mist = mix(mist, vec3(0.2, 0.8, 0.9), smoothstep(0.3, 1.0, -outward.y));
  vec3 colour = mix(mix(mist, lit, 0.6 * coherence), lit, holds * (0.8 + 0.2 * coherence));
  colour = mix(colour, vec3(1.0, 0.3, 0.08), 0.7 * smoothstep(0.1, 0.7, scattered));

  // Most particles are grains, a few are sparks, and the rest are wide and faint, and give the others body.
  float spark = step(0.988, fract(seed.y * 97.0));
  vec2 adrift = mix(vec2(0.009, 0.42 - 0.16 * form.y) + spark * vec2(0.009, 0.5), vec2(0.11, 0.02), haze);
  vec2 held = mix(vec2(0.012 + 0.008 * seed.w, 0.8), vec2(0.1, mix(0.2, 0.085, coherence)), haze);
  // Nothing is sorted by depth, so the far side of a shape fades instead.
  held.y *= mix(0.5 * doubt + 0.05, 1.0, smoothstep(-0.25, 0.1, towards)) * mix(0.65, 1.0, leads);
  float size = mix(adrift.x, held.x, holds);
  float opacity = mix(adrift.y, held.y, holds);
  opacity *= smoothstep(0.0, 0.5, gathered) * (1.0 - smoothstep(0.45, 1.0, scattered));
  opacity *= 1.0 - ending.y * (1.0 - (1.0 - holds) * spark);
  opacity *= smoothstep(0.1, 0.45, -eye.z) * BRIGHTNESS;

  // A point too small to draw becomes fainter instead, so that it does not flicker.
  float pixels = SPREAD * size * 0.5 * view.z * projectionMatrix[1][1] / max(-eye.z, 0.1);
  gl_PointSize = clamp(pixels, 2.0, 48.0);
  opacity *= min(1.0, pixels * pixels / 4.0);
  paint = vec4(pow(colour, vec3(1.0 / 2.2)), mix(0.25, 0.8, holds)) * opacity;
  if (opacity < 0.002) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
#else
void main() {
  gl_FragColor = paint * (1.0 - smoothstep(0.0, 0.52, length(gl_PointCoord - 0.5)));
}
#endif
