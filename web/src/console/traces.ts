/** The latest seconds of EEG, a row a channel. */

import type { Channel, Traces } from "../protocol.generated";
import { needsCare } from "./channels";
import { byId, write } from "./dom";
import { blank, quantile, remembered, type Sheet } from "./plot";

const LEAST_ROW_PX = 19;
const LABELLED_ROW_PX = 10;
const MOST_COLUMNS = 4;
const [LABEL_PX, GUTTER_PX] = [46, 14];
/** A wild channel is cut off this many rows from its own, so that it cannot hide the others. */
const REACH_ROWS = 1.5;
const STEPS_UV = [10, 15, 25, 40, 60, 100, 150, 250, 400, 600, 1000];
const FITTED = "fitted-scale";

export class TraceView {
  private readonly frame = byId("trace-window");
  private readonly canvas = byId<HTMLCanvasElement>("traces");
  private readonly scale = remembered("scale", () => this.draw());
  private readonly fit = remembered("trace-rows", () => this.draw());
  private fittedUv = Number(localStorage.getItem(FITTED)) || 0;
  private traces: Traces | null = null;
  private channels = new Map<string, Channel>();
  private picked: string | null = null;

  constructor() {
    new ResizeObserver(() => this.draw()).observe(this.frame);
  }

  show(traces: Traces | null, channels: Channel[]): void {
    this.traces = traces;
    this.channels = new Map(channels.map((channel) => [channel.name, channel]));
    this.fitScale();
    this.draw();
  }

  reveal(name: string): void {
    this.picked = name;
    const row = this.traces?.channels.indexOf(name) ?? 0;
    this.frame.scrollTop = (row + 0.5) * this.grid().rowPx - this.frame.clientHeight / 2;
    this.draw();
  }

  /** A row holds most of the typical channel. The scale moves only once it is far off, so a blink leaves it alone. */
  private fitScale(): void {
    const sizes = (this.traces?.samples_uv ?? []).map((row) => quantile(row.map(Math.abs), 0.5)).filter(Boolean);
    const wantedUv = 5 * quantile(sizes, 0.5);
    if (wantedUv && !(wantedUv > this.fittedUv / 2.2 && wantedUv < this.fittedUv * 1.6)) {
      this.fittedUv = STEPS_UV.find((step) => step >= wantedUv) ?? Math.max(...STEPS_UV);
      localStorage.setItem(FITTED, String(this.fittedUv));
    }
    const text = this.fittedUv ? `Auto: ${this.fittedUv} µV` : "Auto";
    const [option] = this.scale.options;
    if (option && option.text !== text) option.text = text;
  }

  private grid(): { columns: number; rows: number; rowPx: number } {
    const [count, height] = [this.traces?.channels.length || 1, this.frame.clientHeight || 1];
    if (this.fit.value !== "all") {
      return { columns: 1, rows: count, rowPx: Math.max(LEAST_ROW_PX, Math.floor(height / count)) };
    }
    const columns = Math.min(MOST_COLUMNS, Math.ceil((count * LABELLED_ROW_PX) / height));
    const rows = Math.ceil(count / columns);
    return { columns, rows, rowPx: height / rows };
  }

  private draw(): void {
    const { columns, rows, rowPx } = this.grid();
    const { channels: names = [], samples_uv = [], rate_hz = 1 } = this.traces ?? {};
    const length = samples_uv[0]?.length ?? 0;
    const [width, height] = [this.frame.clientWidth, length ? Math.floor(rowPx * rows) : 0];
    const sheet = blank(this.canvas, width, height);
    write("trace-span", length ? `last ${Math.round(length / rate_hz)} s, 1 to 28 Hz, positive up` : "none to show");
    if (!sheet || !length) return;
    const { pen, colour } = sheet;
    const columnPx = (width + GUTTER_PX) / columns;
    const stepPx = (columnPx - GUTTER_PX - LABEL_PX) / Math.max(1, length - 1);
    pen.fillStyle = colour("line");
    for (let column = 1; column <= columns; column++) {
      for (let back = 0; back < length; back += Math.max(1, rate_hz)) {
        pen.fillRect(column * columnPx - GUTTER_PX - back * stepPx, 0, 1, height);
      }
    }
    names.forEach((name, index) => {
      pen.save();
      pen.translate(Math.floor(index / rows) * columnPx, ((index % rows) + 0.5) * rowPx);
      this.drawRow(sheet, name, samples_uv[index] ?? [], stepPx, rowPx);
      pen.restore();
    });
  }

  private drawRow({ pen, colour }: Sheet, name: string, samplesUv: number[], stepPx: number, rowPx: number): void {
    const rowUv = Number(this.scale.value) || this.fittedUv || 50;
    const [channel, picked] = [this.channels.get(name), name === this.picked];
    const [sign, ink] = channel?.excluded ? [" ⊘", "faint"] : channel && needsCare(channel) ? [" ■", "warn"] : [];
    pen.strokeStyle = colour(ink ?? (picked ? "text" : "trace"));
    pen.fillStyle = colour(ink ?? (picked ? "text" : "muted"));
    pen.lineWidth = picked ? 1.5 : 1;
    if (rowPx >= LABELLED_ROW_PX || ink || picked) pen.fillText(name + (sign ?? ""), 0, 0, LABEL_PX - 4);
    pen.beginPath();
    samplesUv.forEach((uv, index) => {
      pen.lineTo(LABEL_PX + index * stepPx, -rowPx * Math.max(-REACH_ROWS, Math.min(REACH_ROWS, uv / rowUv)));
    });
    pen.stroke();
  }
}
