/** The latest seconds of EEG, a row a channel. */

import type { Channel, Traces } from "../protocol.generated";
import { needsCare } from "./channels";
import { byId, write } from "./dom";

const LEAST_ROW_PX = 19;
const LABEL_PX = 52;
/** A wild channel is cut off this many rows from its own, so that it cannot hide the others. */
const REACH_ROWS = 1.5;

export class TraceView {
  private readonly frame = byId("trace-window");
  private readonly canvas = byId<HTMLCanvasElement>("traces");
  private readonly scale = byId<HTMLSelectElement>("scale");
  private traces: Traces | null = null;
  private channels: Channel[] = [];
  private picked: string | null = null;

  constructor() {
    this.scale.onchange = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.frame);
  }

  show(traces: Traces, channels: Channel[]): void {
    this.traces = traces;
    this.channels = channels;
    this.draw();
  }

  reveal(name: string): void {
    this.picked = name;
    const row = this.traces?.channels.indexOf(name) ?? 0;
    this.frame.scrollTop = (row + 0.5) * this.rowPx() - this.frame.clientHeight / 2;
    this.draw();
  }

  private rowPx(): number {
    return Math.max(LEAST_ROW_PX, Math.floor(this.frame.clientHeight / (this.traces?.channels.length || 1)));
  }

  private draw(): void {
    const pen = this.canvas.getContext("2d");
    if (!pen || !this.traces) return;
    const { channels: names, samples_uv: rows, rate_hz } = this.traces;
    const rowPx = this.rowPx();
    const [width, height] = [this.frame.clientWidth, rowPx * names.length];
    const length = rows[0]?.length ?? 0;
    const stepPx = (width - LABEL_PX) / Math.max(1, length - 1);
    const style = getComputedStyle(this.canvas);
    const colour = (name: string) => style.getPropertyValue(`--${name}`);
    write("trace-span", `last ${Math.round(length / rate_hz)} s, filtered, positive up`);

    const density = devicePixelRatio * (this.canvas.currentCSSZoom ?? 1);
    this.canvas.width = width * density;
    this.canvas.height = height * density;
    this.canvas.style.height = `${height}px`;
    pen.scale(density, density);
    pen.font = `11px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    pen.fillStyle = colour("line");
    for (let back = 0; back < length; back += Math.max(1, rate_hz)) pen.fillRect(width - back * stepPx, 0, 1, height);

    const rowUv = Number(this.scale.value);
    names.forEach((name, row) => {
      const channel = this.channels.find((other) => other.name === name);
      const [sign, ink] = channel?.excluded ? [" ⊘", "faint"] : channel && needsCare(channel) ? [" ■", "warn"] : [];
      const middle = (row + 0.5) * rowPx;
      pen.strokeStyle = colour(ink ?? (name === this.picked ? "text" : "trace"));
      pen.fillStyle = colour(ink ?? (name === this.picked ? "text" : "muted"));
      pen.lineWidth = name === this.picked ? 1.5 : 1;
      pen.fillText(name + (sign ?? ""), 0, middle, LABEL_PX - 6);
      pen.beginPath();
      rows[row]?.forEach((uv, index) => {
        pen.lineTo(LABEL_PX + index * stepPx, middle - rowPx * Math.max(-REACH_ROWS, Math.min(REACH_ROWS, uv / rowUv)));
      });
      pen.stroke();
    });
  }
}
