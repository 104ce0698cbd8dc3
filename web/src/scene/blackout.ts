/** The blackout that a press starts. It is timed by this page's clock, so the network cannot shorten or delay it. */

import type { State } from "../protocol.generated";

export interface BlackoutListener {
  /** The first black frame will be displayed at `time_s`. */
  began(step: number, time_s: number): void;
  ended(taken: boolean): void;
}

export class Blackout {
  private pressedOn: State | null = null;
  private end_s = Number.NaN;
  private taken = false;

  constructor(private readonly listener: BlackoutListener) {}

  get active(): boolean {
    return this.pressedOn !== null;
  }

  /** Go black on the next frame. */
  start(state: State): void {
    this.pressedOn = state;
    this.end_s = Number.NaN;
    this.taken = false;
  }

  /** Call before drawing each frame, with the time at which it will be displayed. */
  advance(time_s: number): void {
    if (!this.pressedOn) return;
    if (Number.isNaN(this.end_s)) {
      this.end_s = time_s + this.pressedOn.blackout_s;
      this.listener.began(this.pressedOn.step, time_s);
    } else if (time_s >= this.end_s) {
      this.stop();
    }
  }

  /** Learn from the server's next state whether it took the press. */
  follow({ phase, step, notice, action }: State): void {
    if (!this.pressedOn || this.taken) return;
    const turnedDown = step !== this.pressedOn.step || notice !== this.pressedOn.notice || action !== "imagine";
    // A client that falls behind is sent the latest state only, and so may miss `imagine` itself.
    this.taken = phase === "imagine" || step > this.pressedOn.step + 1;
    if (turnedDown) this.refuse();
  }

  refuse(): void {
    if (!this.taken) this.stop();
  }

  stop(): void {
    if (!this.pressedOn) return;
    this.pressedOn = null;
    this.listener.ended(this.taken);
  }
}
