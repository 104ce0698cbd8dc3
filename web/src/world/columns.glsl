varying vec3 place;
varying vec3 facing;
varying vec3 inStone;

#ifdef VERTEX
uniform vec2 assembly; // x: from 0, fallen, to 1, standing
attribute vec4 standing; // the piece's centre, and how late it rises
attribute vec4 fallen; // where it lies, and the heading of the axis that it tipped over

vec3 turn(vec3 v, vec3 axis, float angle) {
  return v * cos(angle) + cross(axis, v) * sin(angle) + axis * dot(axis, v) * (1.0 - cos(angle));
}

void main() {
  float down = 1.0 - smoothstep(0.0, 0.6, assembly.x - 0.4 * standing.w);
  down *= step(0.001, distance(standing.xyz, fallen.xyz));
  vec3 axis = vec3(cos(fallen.w), 0.0, sin(fallen.w));
  // It climbs first, and then slides in over the piece below.
  vec3 middle = mix(standing.xyz, fallen.xyz, vec3(down, down * down * down, down));
  middle.y += 0.8 * down * (1.0 - down);
  place = middle + turn(position, axis, 1.5708 * down);
  facing = turn(normal, axis, 1.5708 * down);
  inStone = position + standing.xyz + 20.0;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(place, 1.0);
}
#else
void main() {
  vec3 n = normalize(facing);
  float weathering = 0.6 * noise(inStone * vec3(4.0, 1.7, 4.0)) + 0.4 * noise(inStone * 23.0);
  vec3 stone = vec3(0.5, 0.47, 0.44) * (0.35 + 0.9 * weathering);
  vec3 starlight = vec3(0.005, 0.008, 0.02) + vec3(0.04, 0.06, 0.125) * max(dot(n, vec3(-0.7, 0.6, 0.38)), 0.0);
  gl_FragColor = vec4(display(stone * (starlight + 0.7 * lighting(place, n)) + 0.15 * HAZE), 1.0);
}
#endif
