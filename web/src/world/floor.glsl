// Polished stone: it covers the reflection under it, less so at a glancing angle.

varying vec3 place;

#ifdef VERTEX
void main() {
  place = position;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
#else
float line(float offset, float width) {
  float blur = fwidth(offset);
  return (1.0 - smoothstep(0.0, width + blur, abs(offset))) * width / (width + blur);
}

void main() {
  vec3 toEye = normalize(cameraPosition - place);
  float radius = length(place.xz);
  float grain = 0.75 + 0.5 * noise(place * 2.3 + 40.0);
  float inlay = line(radius - 1.0, 0.006) + 0.5 * line(radius - 1.06, 0.003) + 0.6 * line(radius - 5.6, 0.012);

  vec3 light = lighting(place, vec3(0.0, 1.0, 0.0));
  vec3 colour = (vec3(0.0007, 0.0012, 0.0032) + vec3(0.005, 0.008, 0.018) * light) * grain + inlay * (vec3(0.012, 0.018, 0.036) + vec3(0.06, 0.1, 0.18) * light);
  float gleam = max(dot(reflect(-toEye, vec3(0.0, 1.0, 0.0)), normalize(lamp - place)), 0.0);
  colour += LAMP_COLOUR * 0.014 * pow(gleam, 260.0) * grain;

  float cover = mix(0.8, 0.0, pow(1.0 - abs(toEye.y), 9.0));
  gl_FragColor = vec4((display(colour) + dither(gl_FragCoord.xy)) * cover, cover);
}
#endif
