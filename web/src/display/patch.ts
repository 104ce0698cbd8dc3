/** The white square that a photodiode looks at: in the middle of each eye's view, wherever the headset points. */

import { Mesh, PlaneGeometry, Scene, ShaderMaterial } from "three";

export function patchScene(): Scene {
  const white = new ShaderMaterial({
    vertexShader: "void main() { gl_Position = vec4(position.xy, 0.0, 1.0); }",
    fragmentShader: "void main() { gl_FragColor = vec4(1.0); }",
  });
  return new Scene().add(Object.assign(new Mesh(new PlaneGeometry(1, 1), white), { frustumCulled: false }));
}
