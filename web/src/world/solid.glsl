uniform vec3 look; // how much has appeared, from 0 to 1; 1 for an object that was given; 1 if it has a texture
uniform sampler2D skin;

varying vec3 local;
varying vec3 facing;
varying vec3 albedo;
varying vec2 onSkin;
varying vec3 toEye;

#ifdef VERTEX
attribute vec3 tint;

void main() {
  local = position;
  facing = normal;
  albedo = fromSrgb(tint);
  onSkin = uv;
  vec4 world = modelMatrix * vec4(centre + RADIUS * position, 1.0);
  toEye = mat3(modelMatrix) * (cameraPosition - world.xyz); // a mirror is its own inverse
  gl_Position = projectionMatrix * viewMatrix * world;
}
#else
void main() {
  vec3 surface = mix(albedo, fromSrgb(texture2D(skin, onSkin).rgb), look.z);
  // The surface closes from the bottom up, behind a bright seam.
  float closed = 1.35 * look.x - 0.4 * (local.y + 1.0) - 0.25 * noise(local * 7.0 + 30.0);
  if (closed < 0.0) discard;

  vec3 n = normalize(facing);
  vec3 v = normalize(toEye);
  vec3 place = centre + RADIUS * local;
  // The key light keeps to the viewer's left, so that every side can be seen.
  vec3 key = normalize(0.8 * v + vec3(-0.55 * v.z, 0.75, 0.55 * v.x));
  vec3 light = mix(vec3(0.05, 0.05, 0.08), vec3(0.13, 0.16, 0.26), 0.5 + 0.5 * n.y);
  light += vec3(0.95, 0.88, 0.78) * pow(max(0.85 * dot(n, key) + 0.15, 0.0), 1.4) + 0.5 * lighting(place, n);

  float rim = pow(1.0 - abs(dot(n, v)), 3.0);
  float gloss = 0.13 * pow(max(dot(n, normalize(key + v)), 0.0), 48.0);
  vec3 colour = surface * light + gloss + vec3(0.07, 0.13, 0.28) * rim;
  colour += LAMP_COLOUR * 0.25 * pow(max(dot(n, normalize(normalize(lamp - place) + v)), 0.0), 60.0);

  // What was given must not pass for what was decoded: it is dimmer, and ruled in amber.
  float ruled = smoothstep(0.7, 1.0, sin(local.y * 70.0));
  vec3 given = 0.55 * colour + vec3(1.0, 0.5, 0.08) * (0.16 * ruled + 0.5 * rim);
  colour = mix(colour, given, look.y) + vec3(0.5, 0.75, 1.0) * (1.0 - smoothstep(0.0, 0.05, closed));
  gl_FragColor = vec4(display(colour), 1.0);
}
#endif
