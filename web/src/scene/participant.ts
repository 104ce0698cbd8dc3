/** What the participant can do, whether by controller, keyboard or mouse, and what the server is told of it. */

import { Connection, type Incoming, type Listener, now, type Outgoing } from "../connection";
import type { Local } from "../display/caption";
import type { Snapshot } from "../display/snapshot";
import { wordsFor } from "../display/words";
import type { Choose, State } from "../protocol.generated";
import { Blackout } from "./blackout";
import type { FrameTime } from "./frame_clock";
import { Microphone } from "./microphone";
import { audio, tone } from "./sound";

const RESEND_MS = 300;

export class Participant implements Listener, Local {
  readonly connection = new Connection(this);
  readonly microphone = new Microphone(this.connection);
  notice: string | null = null;
  vividness: number | null = null;
  speaking = false;
  private holdingSpeak = false;
  private shownStep = -1;
  private timedBy: FrameTime["timed_by"] = null;
  /** Whether eyes may be closed, with no blackout of this page's own to end in a tone. */
  private toneOwed = false;
  private readonly blackout = new Blackout({
    began: (step, time_s) => this.send({ type: "press", step, time_s, timed_by: this.timedBy }),
    ended: (taken) => {
      tone();
      // Should the server take the press after all, its trial would have light in it.
      if (!taken) this.send({ type: "interrupt" });
      const { state } = this.snapshot;
      this.tell(taken || state?.notice ? null : wordsFor(state).notTaken);
    },
  });

  constructor(private readonly snapshot: Snapshot) {}

  get black(): boolean {
    return this.blackout.active || this.snapshot.imagining || this.snapshot.patch !== null;
  }

  /** The state, if the participant can see it and answer it. */
  get state(): State | null {
    return this.snapshot.link === "open" && !this.black ? this.snapshot.state : null;
  }

  message(message: Incoming): void {
    const before = this.snapshot.state;
    this.snapshot.message(message);
    if (message.type === "welcome") {
      this.showAgain();
    } else if (message.type === "refusal") {
      console.warn(message.reason);
      this.blackout.refuse();
      // A `shown` is refused while the clock is measured afresh, and the session would wait for it for ever.
      setTimeout(() => this.showAgain(), RESEND_MS);
    } else if (message.type === "state") {
      if (message.step !== before?.step) this.beginStep(message);
      if (!message.can_speak || message.can_type !== before?.can_type || message.trial !== before?.trial)
        this.speak(false);
      this.blackout.follow(message);
    }
  }

  lost(): void {
    this.speak(false);
    this.snapshot.lost();
  }

  refused(reason: string): void {
    this.snapshot.refused(reason);
  }

  /** Call before drawing each frame, with the time at which it will be displayed. */
  advance({ time_s, timed_by }: FrameTime): void {
    this.timedBy = timed_by;
    this.blackout.advance(time_s);
    const { state, link, imagining } = this.snapshot;
    if (!state || link !== "open" || state.step === this.shownStep || (this.blackout.active && !imagining)) return;
    if (this.snapshot.awaitsPicture) return;
    if (state.phase === "rest-closed") {
      // A page that nobody has touched since it was loaded is silent, and the rest would end unannounced.
      const notice = audio.state === "running" ? null : wordsFor(state).allowSound;
      if (notice !== this.notice) this.tell(notice);
      if (notice) return;
    }
    this.shownStep = state.step;
    this.send({ type: "shown", step: state.step, time_s, timed_by });
  }

  /** The A button. */
  press(): void {
    const { state } = this;
    if (!state || this.speaking) return;
    this.tell(null);
    if (this.vividness !== null) this.rate(this.vividness);
    else if (state.action === "imagine") this.blackout.start(state);
    else if (state.action === "continue") this.send({ type: "press", step: state.step, time_s: now(), timed_by: null });
  }

  /** The B button, going down or coming up. */
  speak(held: boolean): void {
    this.holdingSpeak = held;
    const trial = held && this.state?.can_speak ? (this.state.trial ?? 0) : null;
    if (trial !== null && !this.microphone.ready) {
      void this.microphone
        .open()
        .then((works) => (works ? this.speak(this.holdingSpeak) : this.tell(wordsFor(this.state).noMicrophone)));
    } else if (this.speaking !== (trial !== null)) {
      this.speaking = trial !== null;
      this.microphone.record(trial);
      this.tell(null);
    }
  }

  type(word: string): void {
    const [trial, text] = [this.state?.can_type ? this.state.trial : null, word.trim()];
    if (trial !== null && text) this.send({ type: "word", trial, text });
  }

  undo(): void {
    const { state } = this;
    if (state?.can_miss) this.send({ type: "missed", step: state.step });
    else if (state && state.undoable !== null) this.send({ type: "correct", trial: state.undoable, text: null });
  }

  drop(): void {
    if (this.state?.can_drop) this.send({ type: "drop", step: this.state.step });
  }

  rate(vividness: number): void {
    const trial = this.state?.phase === "rating" ? this.state.trial : null;
    if (trial !== null) this.send({ type: "rate", trial, vividness });
  }

  /** In the demo. Whatever is not given stays as it is. */
  choose(change: Partial<Omit<Choose, "type">>): void {
    const { chosen = null, autoplay = false } = this.snapshot.state?.demo ?? {};
    this.send({ type: "choose", concept: chosen, autoplay, text: null, anchors_only: null, ...change });
  }

  /** The stick, flicked left (-1) or right (1). No rating is marked beforehand, so that none is suggested. */
  flick(direction: number): void {
    const { state } = this;
    if (state?.phase === "rating") {
      this.vividness = this.vividness === null ? 3 : Math.max(1, Math.min(5, this.vividness + direction));
      this.snapshot.changed = true;
    } else if (state?.demo) {
      const { options, chosen } = state.demo;
      const next = options.at((options.findIndex(({ concept }) => concept === chosen) + direction) % options.length);
      this.choose({ concept: next?.concept ?? null });
    }
  }

  /** The scene is out of sight or out of focus. */
  interrupt(): void {
    this.speak(false);
    this.send({ type: "interrupt" });
    this.blackout.stop();
  }

  private showAgain(): void {
    this.shownStep = -1;
  }

  private beginStep({ phase }: State): void {
    if (this.toneOwed) tone();
    this.toneOwed = phase === "rest-closed" || (phase === "imagine" && !this.blackout.active);
    this.notice = this.vividness = null;
  }

  private tell(notice: string | null): void {
    this.notice = notice;
    this.snapshot.changed = true;
  }

  private send(message: Outgoing): void {
    this.connection.send(message);
  }
}
