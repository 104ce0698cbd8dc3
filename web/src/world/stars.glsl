varying vec3 shine;

#ifdef VERTEX
attribute vec2 star; // magnitude and warmth, from 0 to 1

void main() {
  float pixels = view.z * projectionMatrix[1][1] * (0.0015 + 0.0022 * star.x);
  gl_PointSize = max(pixels, 2.0);
  float overHaze = smoothstep(0.0, 0.16, abs(normalize(position).y));
  shine = mix(vec3(0.68, 0.8, 1.0), vec3(1.0, 0.88, 0.74), star.y) * (0.36 + 0.64 * star.x) * overHaze;
  shine *= BRIGHTNESS * pixels / gl_PointSize;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
#else
void main() {
  gl_FragColor = vec4(shine * (1.0 - smoothstep(0.0, 0.55, length(gl_PointCoord - 0.5))), 0.0);
}
#endif
