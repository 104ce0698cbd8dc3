uniform sampler2D lettering; // sRGB, with alpha multiplied in
uniform vec2 fade; // x: from 0 to 1

varying vec2 spot;

#ifdef VERTEX
void main() {
  spot = uv;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
#else
void main() {
  gl_FragColor = texture2D(lettering, spot, -0.5) * fade.x;
}
#endif
