/** The page's one audio context, and the tone that says "open your eyes". */

const TONE_HZ = 660;
const TONE_S = 0.6;

export const audio = new AudioContext({ latencyHint: "interactive" });

// Browsers keep a page silent until someone has touched it.
for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => void audio.resume(), true);

export function tone(): void {
  // A suspended context would save the tone up, and sound it at the next press.
  if (audio.state !== "running") return;
  const start = audio.currentTime;
  const oscillator = new OscillatorNode(audio, { frequency: TONE_HZ });
  const envelope = new GainNode(audio, { gain: 0 });
  envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(0.2, start + 0.015);
  envelope.gain.exponentialRampToValueAtTime(0.0005, start + TONE_S);
  oscillator.connect(envelope).connect(audio.destination);
  oscillator.start(start);
  oscillator.stop(start + TONE_S);
}
