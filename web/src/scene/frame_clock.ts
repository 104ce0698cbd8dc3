/** When a frame will be seen, on the clock that pings are answered with. */

import { now } from "../connection";
import type { Shown } from "../protocol.generated";

const FARTHEST_AHEAD_S = 0.1;

export interface FrameTime {
  time_s: number;
  timed_by: Shown["timed_by"];
}

export class FrameClock implements FrameTime {
  time_s = 0;
  timed_by: Shown["timed_by"] = "frame";

  /** Call first in each frame. Some browsers lack a prediction, or give it on another clock, which would move every onset. */
  read(frame?: XRFrame): void {
    const now_s = now();
    const predicted_s = (frame?.predictedDisplayTime ?? Number.NaN) / 1000;
    const believed = predicted_s >= now_s && predicted_s <= now_s + FARTHEST_AHEAD_S;
    this.time_s = believed ? predicted_s : now_s;
    this.timed_by = believed ? "prediction" : "frame";
  }
}
