/** Sends what the microphone hears while the button is held, and at no other time. */

import type { Connection } from "../connection";
import type { Piece } from "./microphone.worklet";
import { audio } from "./sound";

/** Filters made for calls clip the start of a single word. */
const CONSTRAINTS = { channelCount: 1, echoCancellation: false, noiseSuppression: false };

export class Microphone {
  private opening: Promise<boolean> | null = null;
  private batcher: AudioWorkletNode | null = null;

  constructor(private readonly connection: Connection) {}

  get ready(): boolean {
    return this.batcher !== null;
  }

  /** Ask for permission if need be, and return whether the microphone works. */
  open(): Promise<boolean> {
    this.opening ??= this.connect().then(
      () => true,
      () => {
        this.opening = null;
        return false;
      },
    );
    return this.opening;
  }

  /** Start an utterance about `trial` or, with null, end it. */
  record(trial: number | null): void {
    this.batcher?.port.postMessage(trial);
  }

  private async connect(): Promise<void> {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: CONSTRAINTS });
    await audio.audioWorklet.addModule("microphone.js");
    const batcher = new AudioWorkletNode(audio, "batcher", { channelCount: 1, channelCountMode: "explicit" });
    batcher.port.onmessage = ({ data: { samples, ...piece } }: MessageEvent<Piece>) =>
      this.connection.sendAudio(
        { type: "audio", ...piece, rate_hz: audio.sampleRate, samples: samples.length },
        samples,
      );
    // Its output is silence, but a node that leads nowhere may not be run.
    audio.createMediaStreamSource(stream).connect(batcher).connect(audio.destination);
    stream.getTracks()[0]?.addEventListener("ended", () => {
      this.record(null);
      batcher.disconnect();
      this.opening = this.batcher = null;
    });
    this.batcher = batcher;
  }
}
