// Two squares that face the eye: the lamp and its reflection. position.z says which.

varying vec2 corner;

#ifdef VERTEX
void main() {
  corner = position.xy;
  vec4 eye = viewMatrix * vec4(lamp * vec3(1.0, position.z, 1.0), 1.0);
  gl_Position = projectionMatrix * (eye + vec4(0.45 * corner, 0.0, 0.0));
}
#else
void main() {
  float radius = length(corner);
  float halo = pow(max(1.0 - radius, 0.0), 3.0) * 0.05 / (0.05 + radius);
  gl_FragColor = vec4((LAMP_COLOUR * 1.6 * halo + (1.0 - smoothstep(0.02, 0.06, radius))) * BRIGHTNESS, 0.0);
}
#endif
