/** The cap check: the channels, the stream, and the EEG as traces or as a spectrum. It needs no session. */

import type { Incoming } from "../connection";
import type { Channel } from "../protocol.generated";
import { Channels } from "./channels";
import { byId, type Send } from "./dom";
import { showHealth } from "./figures";
import { remembered } from "./plot";
import { SpectrumView } from "./spectrum";
import { TraceView } from "./traces";

export class CapView {
  private readonly traces = new TraceView();
  private readonly spectrum: SpectrumView;
  private readonly channels: Channels;
  private verdicts: Channel[] = [];

  constructor(send: Send) {
    this.spectrum = new SpectrumView(send);
    this.channels = new Channels(send, (name) => {
      this.traces.reveal(name);
      this.spectrum.pick(name);
    });
    const view = remembered("signal-view", () => {
      byId("cap-signal").dataset.view = view.value;
    });
    byId("cap-signal").dataset.view = view.value;
  }

  /** Give it every message: it ignores those that are not about the cap. */
  take(message: Incoming): void {
    switch (message.type) {
      case "status":
      case "cap":
        this.verdicts = message.channels;
        this.channels.uncalibrated = message.type === "status" ? message.uncalibrated : [];
        this.channels.show(message.channels);
        showHealth(message);
        break;
      case "traces":
        this.traces.show(message, this.verdicts);
        break;
      case "spectrum":
        this.spectrum.show(message, this.verdicts);
        break;
    }
  }

  /** Leave nothing of this person's EEG on the page. */
  clear(): void {
    this.verdicts = [];
    this.channels.show([]);
    this.traces.show(null, []);
    this.spectrum.show(null, []);
  }
}
