/** The Touch controllers, either hand. A and B raise no events, so they are read on every frame. */

/** Whatever the controllers work: A, B, the stick pressed, the grip, and the stick flicked left (-1) or right (1). */
export interface Buttons {
  press(): void;
  speak(held: boolean): void;
  undo(): void;
  drop?(): void;
  flick(direction: number): void;
}

// The `xr-standard` layout
const GRIP = 1;
const STICK_PRESS = 3;
const A_OR_X = 4;
const B_OR_Y = 5;
const STICK_X = 2;

const isHand = (profile: string) => /(^|-)hand(-|$)/.test(profile);

export class Controllers {
  private down = 0;
  private leaning = false;

  poll(sources: XRInputSourceArray, target: Buttons): void {
    let down = 0;
    let lean = 0;
    for (let hand = 0; hand < sources.length; hand++) {
      const source = sources[hand];
      // A bare hand has a gamepad too, whose buttons are gestures.
      if (!source?.gamepad || source.hand || source.profiles.some(isHand)) continue;
      const { buttons, axes } = source.gamepad;
      for (let button = GRIP; button <= B_OR_Y; button++) if (buttons[button]?.pressed) down |= 1 << button;
      lean += axes[STICK_X] ?? 0;
    }
    const changed = down ^ this.down;
    this.down = down;
    if (changed & (1 << B_OR_Y)) target.speak((down & (1 << B_OR_Y)) !== 0);
    if (changed & down & (1 << A_OR_X)) target.press();
    if (changed & down & (1 << STICK_PRESS)) target.undo();
    if (changed & down & (1 << GRIP)) target.drop?.();

    const leaning = Math.abs(lean) > (this.leaning ? 0.3 : 0.7);
    if (leaning && !this.leaning) target.flick(Math.sign(lean));
    this.leaning = leaning;
  }
}
