// In front of every shader. Colours are linear until `display`.

uniform vec3 centre; // of the cloud
uniform vec3 lamp; // where the one light is
uniform vec3 glow; // the light that the cloud casts
uniform vec3 view; // seconds, brightness from 0 to 1, height of the picture in pixels

// Seconds wrap at 200 pi to stay precise, so every rate is a whole number of hundredths.
#define SECONDS view.x
#define BRIGHTNESS view.y

const vec3 LAMP_COLOUR = vec3(1.0, 0.74, 0.46);
const vec3 HAZE = vec3(0.0085, 0.0135, 0.031);

float hash(vec3 p) {
  p = fract(p * 0.1031);
  p += dot(p, p.zyx + 31.32);
  return fract((p.x + p.y) * p.z);
}

float noise(vec3 p) {
  vec3 cell = floor(p);
  vec3 f = smoothstep(0.0, 1.0, p - cell);
  vec2 o = vec2(0.0, 1.0);
  vec4 near = vec4(hash(cell), hash(cell + o.yxx), hash(cell + o.xyx), hash(cell + o.yyx));
  vec4 far = vec4(hash(cell + o.xxy), hash(cell + o.yxy), hash(cell + o.xyy), hash(cell + o.yyy));
  vec4 z = mix(near, far, f.z);
  vec2 y = mix(z.xy, z.zw, f.y);
  return mix(y.x, y.y, f.x);
}

// Lighting is worked out above the floor, also for a reflection.
vec3 above(vec3 world) {
  return vec3(world.x, abs(world.y), world.z);
}

// The light that falls on a surface from the lamp and the cloud.
vec3 lighting(vec3 place, vec3 facing) {
  vec3 toLamp = lamp - place;
  vec3 toCloud = centre - place;
  return LAMP_COLOUR * 2.2 * max(dot(facing, normalize(toLamp)), 0.0) / (1.0 + pow(length(toLamp), 2.6))
    + glow * 5.0 * max(dot(facing, normalize(toCloud)), 0.0) / (1.0 + dot(toCloud, toCloud));
}

vec3 fromSrgb(vec3 colour) {
  return pow(colour, vec3(2.2));
}

vec3 display(vec3 colour) {
  return pow(max(colour, 0.0), vec3(1.0 / 2.2)) * BRIGHTNESS;
}

// Dark gradients show bands in eight bits.
float dither(vec2 pixel) {
  return (hash(pixel.xyx) - 0.5) / 255.0 * BRIGHTNESS;
}
