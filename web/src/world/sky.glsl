varying vec3 direction;
varying vec3 nebula;

#ifdef VERTEX
void main() {
  direction = normalize(position);
  vec3 d = above(direction);
  float band = exp(-9.0 * pow(abs(dot(d, normalize(vec3(0.35, 0.9, 0.26)))), 2.0));
  float wisps = 0.6 * noise(d * 4.0 + 9.0) + 0.4 * noise(d * 9.0 + 20.0);
  nebula = band * wisps * wisps * mix(vec3(0.003, 0.012, 0.032), vec3(0.018, 0.006, 0.034), noise(d * 2.5 + 5.0));
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
#else
void main() {
  float height = abs(direction.y);
  vec3 colour = mix(vec3(0.0005, 0.0008, 0.0026) + nebula, HAZE, exp(-11.0 * height));
  gl_FragColor = vec4(display(colour) + dither(gl_FragCoord.xy), 1.0);
}
#endif
