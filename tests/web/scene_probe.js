// Runs before the page, and watches it through the browser's own interfaces: the page has no hooks for tests.
{
  // Software WebGL is slow, so frames are few, and draw calls are only counted unless a picture is to be taken.
  const FRAME_MS = 50;
  const probe = { frames: [], sent: [], binaries: 0, pongs: 0, tones: 0, lettered: [], asked: [], painting: false, frozen: false };
  window.probe = probe;

  const spy = (owner, name, before) => {
    const original = owner[name];
    owner[name] = function (...values) {
      before.apply(this, values);
      return original.apply(this, values);
    };
  };

  let skipped_ms = 0;
  const now = performance.now.bind(performance);
  performance.now = () => now() + skipped_ms;
  probe.skip = (seconds) => {
    skipped_ms += 1000 * seconds;
  };

  let frame = { draws: [], uploads: 0 };
  let waiting = new Map();
  let handles = 0;
  const request = window.requestAnimationFrame.bind(window);
  window.requestAnimationFrame = (callback) => {
    waiting.set(++handles, callback);
    return handles;
  };
  window.cancelAnimationFrame = (handle) => waiting.delete(handle);
  const run = () => {
    setTimeout(() => request(run), FRAME_MS);
    if (probe.frozen) return;
    const due = waiting;
    waiting = new Map();
    frame = { draws: [], uploads: 0, start_s: performance.now() / 1000 };
    for (const callback of due.values()) callback(performance.now());
    frame.end_s = performance.now() / 1000;
    probe.frames.push(frame);
    [probe.frozen, probe.painting] = [probe.painting, false];
  };
  request(run);
  probe.after = async (count) => {
    for (let i = 0; i < count; i++) await new Promise(requestAnimationFrame);
  };

  /** Really draw the next frame, and hold it until `frozen` is cleared. */
  probe.paint = () => {
    probe.painting = true;
    return probe.after(1);
  };

  const gl = WebGL2RenderingContext.prototype;
  for (const [name, countAt] of Object.entries({ drawArrays: 2, drawElements: 1 })) {
    const draw = gl[name];
    gl[name] = function (...values) {
      frame.draws.push({ points: values[0] === this.POINTS, count: values[countAt] });
      if (probe.painting) draw.apply(this, values);
    };
  }
  for (const name of ["bufferData", "bufferSubData", "texImage2D", "texSubImage2D", "linkProgram"]) {
    spy(gl, name, () => frame.uploads++);
  }

  addEventListener("keydown", () => (probe.keyBeforeFrame = probe.frames.length), true);
  spy(OscillatorNode.prototype, "start", () => probe.tones++);
  spy(CanvasRenderingContext2D.prototype, "fillText", (text) => probe.lettered.push(text));
  spy(CanvasRenderingContext2D.prototype, "drawImage", () => probe.lettered.push("[picture]"));
  const countBinary = ({ data }) => (probe.binaries += data instanceof ArrayBuffer);
  spy(WebSocket.prototype, "send", function (data) {
    const message = typeof data === "string" ? JSON.parse(data) : { type: "audio" };
    probe.socket = this;
    if (message.type === "hello") this.addEventListener("message", countBinary);
    if (message.type === "pong") probe.pongs++;
    else probe.sent.push({ ...message, frame: probe.frames.length });
  });

  if (navigator.mediaDevices) {
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = (wish) => ask(wish).finally(() => probe.asked.push("microphone"));
  }
  if (window.quest) {
    spy(navigator.xr, "requestSession", () => probe.asked.push("vr"));
    const predict = () => {
      frame.predicted_s = (performance.now() + (probe.predictAhead_ms ?? 30)) / 1000;
      return 1000 * frame.predicted_s;
    };
    // The emulator predicts "now". A headset predicts a later time, and the page must use it.
    Object.defineProperty(XRFrame.prototype, "predictedDisplayTime", { get: predict });
    spy(XRFrame.prototype, "getViewerPose", () => {
      frame.xDown = quest.controllers.left.inputSource.gamepad.buttons[4].pressed;
    });
  }
}
