/** Every channel's spectrum, and the comparison of headset off against on. */

import type { Channel, Spectrum } from "../protocol.generated";
import { needsCare } from "./channels";
import { byId, enable, hint, html, redraw, type Send, write } from "./dom";
import { blank, quantile } from "./plot";

const [LEFT_PX, BOTTOM_PX, EDGE_PX] = [40, 18, 8];
const [LOWEST_DB, HIGHEST_DB] = [-30, 50];
const HOW = "To see what the headset adds, leave it off for 10 seconds, keep that, and then put it on.";

export class SpectrumView {
  private readonly frame = byId("spectrum-window");
  private spectrum: Spectrum | null = null;
  private troubled = new Set<string>();
  private picked = "";

  constructor(send: Send) {
    byId("baseline").onclick = () => send({ type: "baseline", keep: !this.spectrum?.off_db });
    new ResizeObserver(() => this.draw()).observe(this.frame);
  }

  show(spectrum: Spectrum | null, channels: Channel[]): void {
    this.spectrum = spectrum;
    this.troubled = new Set(channels.filter(needsCare).map(({ name }) => name));
    const sentences = spectrum?.comparison ?? [];
    write("baseline", spectrum?.off_db ? "Forget headset off" : "Keep as headset off");
    enable("baseline", Boolean(spectrum?.settled || spectrum?.off_db));
    byId("key-off").hidden = !spectrum?.off_db;
    redraw("comparison", sentences, () =>
      sentences.length ? sentences.map((text) => html("p", {}, text)) : [hint(HOW)],
    );
    this.draw();
  }

  pick(name: string): void {
    this.picked = name;
    write("key-picked", `━ ${name}`);
    this.draw();
  }

  private draw(): void {
    const [width, height] = [this.frame.clientWidth, this.frame.clientHeight];
    const sheet = blank(byId("spectrum"), width, height);
    const { channels: names = [], power_db: rows = [], off_db: off } = this.spectrum ?? {};
    const highestHz = rows[0]?.length ?? 0;
    if (!sheet || !width || !highestHz) return;
    const { pen, colour } = sheet;
    const x = (hz: number) => LEFT_PX + (hz / highestHz) * (width - LEFT_PX - 2 * EDGE_PX);
    const y = (db: number) => {
      const share = Math.max(0, Math.min(1, (HIGHEST_DB - db) / (HIGHEST_DB - LOWEST_DB)));
      return EDGE_PX + share * (height - BOTTOM_PX - EDGE_PX);
    };
    const curve = (row: number[], ink: string, lineWidth: number, globalAlpha = 1) => {
      Object.assign(pen, { strokeStyle: colour(ink), lineWidth, globalAlpha, lineJoin: "round" });
      pen.beginPath();
      for (const [index, db] of row.entries()) pen.lineTo(x(index + 1), y(db));
      pen.stroke();
    };
    const tick = (text: string, at: [number, number], rule: [number, number, number, number]) => {
      pen.fillStyle = colour("line");
      pen.fillRect(...rule);
      pen.fillStyle = colour("muted");
      pen.fillText(text, ...at);
    };

    pen.textAlign = "right";
    for (let db = -20; db < HIGHEST_DB; db += 20) tick(`${db} dB`, [LEFT_PX - 4, y(db)], [x(0), y(db), width, 1]);
    pen.textAlign = "center";
    for (let hz = 0; hz <= highestHz; hz += highestHz > 130 ? 20 : 10) {
      tick(hz ? String(hz) : "Hz", [x(hz), height - 7], [x(hz), EDGE_PX, 1, y(LOWEST_DB) - EDGE_PX]);
    }
    rows.forEach((row, index) => {
      const troubled = this.troubled.has(names[index] ?? "");
      curve(row, troubled ? "warn" : "trace", 1, troubled ? 0.7 : Math.min(0.5, 8 / rows.length));
    });
    curve(median(rows), "accent", 2);
    const picked = rows[names.indexOf(this.picked)];
    if (picked) curve(picked, "text", 1.5);
    pen.setLineDash([4, 3]);
    if (off) curve(median(off), "off", 2);
  }
}

function median(rows: number[][]): number[] {
  const column = (index: number) => rows.map((row) => row[index] ?? 0);
  return (rows[0] ?? []).map((_, index) => quantile(column(index), 0.5));
}
