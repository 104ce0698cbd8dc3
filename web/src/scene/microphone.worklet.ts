/** Runs on the audio thread. It is sent a trial to start an utterance and null to end it, and keeps nothing between. */

declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

export interface Piece {
  trial: number;
  samples: Int16Array;
  first: boolean;
  last: boolean;
}

const PIECES_PER_S = 8;

class Batcher extends AudioWorkletProcessor {
  private readonly batch = new Int16Array(Math.ceil(sampleRate / PIECES_PER_S));
  private filled = 0;
  private trial: number | null = null;
  private first = true;

  constructor() {
    super();
    this.port.onmessage = ({ data }: MessageEvent<number | null>) => {
      this.flush(true);
      this.trial = data;
      this.first = true;
    };
  }

  process(inputs: Float32Array[][]): boolean {
    if (this.trial === null) return true;
    for (const sample of inputs[0]?.[0] ?? []) {
      this.batch[this.filled++] = Math.round(32767 * Math.max(-1, Math.min(1, sample)));
      if (this.filled === this.batch.length) this.flush(false);
    }
    return true;
  }

  private flush(last: boolean): void {
    if (this.trial === null) return;
    const piece: Piece = { trial: this.trial, samples: this.batch.slice(0, this.filled), first: this.first, last };
    this.port.postMessage(piece);
    this.filled = 0;
    this.first = false;
  }
}

registerProcessor("batcher", Batcher);
