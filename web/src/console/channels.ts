/** The scalp map of channel quality, and the channel that is picked on it. */

import type { Channel } from "../protocol.generated";
import { byId, enable, html, redraw, type Send, svg, write } from "./dom";

const HEAD = 100;
const LARGEST_DOT = 12;
const SMALLEST_LABELLED_DOT = 6;

type Placed = Channel & { x: number; y: number };

export class Channels {
  /** Those that the model was fitted without. */
  uncalibrated: string[] = [];
  private channels: Channel[] = [];
  private picked: string | null = null;
  private readonly menu = byId<HTMLSelectElement>("channel");

  constructor(
    send: Send,
    private readonly onPick: (name: string) => void,
  ) {
    this.menu.onchange = () => this.pick(this.menu.value);
    byId("exclude").onclick = () => {
      const channel = this.current();
      if (channel) send({ type: "exclude", channel: channel.name, excluded: !channel.excluded });
    };
  }

  show(channels: Channel[]): void {
    this.channels = channels;
    if (!channels.length) this.picked = null;
    // The pick never moves by itself afterwards, or a click could exclude another channel than the one that was read.
    this.picked ??= (channels.find(needsCare) ?? channels[0])?.name ?? null;
    const conditions = channels.map((channel) => `${channel.name}: ${condition(channel)}`);
    const good = channels.filter((channel) => !channel.problem && !channel.excluded);
    write("channel-count", channels.length ? `${good.length} of ${channels.length} good` : "waiting for EEG");
    redraw("scalp", [conditions, this.picked], () => [outline(), ...this.electrodes()]);
    // A browser closes an open menu when its options are replaced, so they are relabelled in place.
    redraw("channel", channels.length, () => channels.map(() => html("option")));
    channels.forEach(({ name }, index) => {
      const option = this.menu.options[index];
      if (option && option.text !== conditions[index]) Object.assign(option, { value: name, text: conditions[index] });
    });

    const channel = this.current();
    if (!channel) {
      write("channel-detail", "");
      return;
    }
    if (this.menu.value !== channel.name) this.menu.value = channel.name;
    write("exclude", channel.excluded ? "Include" : "Exclude");
    const uncalibrated = this.uncalibrated.includes(channel.name);
    const advice = uncalibrated ? "The calibration left it out. To use it, calibrate anew." : channel.advice;
    enable("exclude", !uncalibrated);
    const impedance = channel.impedance_kohm === null ? "" : `, ${channel.impedance_kohm.toFixed(0)} kΩ`;
    write("channel-detail", `${channel.rms_uv.toFixed(0)} µV RMS${impedance}. ${advice}`);
  }

  private current(): Channel | undefined {
    return this.channels.find((channel) => channel.name === this.picked);
  }

  private pick(name: string): void {
    this.picked = name;
    this.show(this.channels);
    this.onPick(name);
  }

  private electrodes(): SVGElement[] {
    const placed = this.channels.filter((channel): channel is Placed => channel.x !== null && channel.y !== null);
    if (!this.channels.length) return [];
    if (!placed.length) return [svg("text", { class: "hint" }, "No channel has a standard name")];
    const scale = HEAD / Math.max(1, ...placed.map(({ x, y }) => Math.hypot(x, y)));
    const radius = Math.min(LARGEST_DOT, 0.47 * scale * spacing(placed));
    return placed.map((channel) => {
      const mark = electrode(channel, radius);
      mark.setAttribute("transform", `translate(${scale * channel.x} ${-scale * channel.y})`);
      mark.classList.toggle("picked", channel.name === this.picked);
      mark.onclick = () => this.pick(channel.name);
      return mark;
    });
  }
}

export function needsCare(channel: Channel): boolean {
  return channel.problem !== null && !channel.excluded;
}

function condition(channel: Channel): string {
  return [channel.problem, channel.excluded && "excluded"].filter(Boolean).join(", ") || "good";
}

/** The distance from an electrode to its nearest neighbour that four in five of them have. */
function spacing(placed: Placed[]): number {
  const nearest = placed.map((a) => Math.min(1, ...placed.map((b) => Math.hypot(a.x - b.x, a.y - b.y) || 1)));
  return nearest.sort((a, b) => a - b)[Math.floor(nearest.length / 5)] ?? 1;
}

function electrode(channel: Channel, r: number): SVGElement {
  const shape = needsCare(channel)
    ? svg("rect", { x: -r, y: -r, width: 2 * r, height: 2 * r, rx: 1.5 })
    : svg("circle", { r });
  const look = channel.excluded ? "excluded" : channel.problem ? "bad" : "good";
  const mark = svg("g", { class: look }, svg("title", {}, `${channel.name}: ${condition(channel)}`), shape);
  if (channel.excluded) mark.append(svg("path", { d: `M${-0.7 * r} ${0.7 * r}L${0.7 * r} ${-0.7 * r}` }));
  if (r >= SMALLEST_LABELLED_DOT) mark.append(svg("text", { "font-size": 0.85 * r }, channel.name));
  return mark;
}

function outline(): SVGElement {
  const noseAndEars = "M-13 -99L0 -114L13 -99M-99 -16C-111 -20 -111 20 -99 16M99 -16C111 -20 111 20 99 16";
  return svg("g", { class: "head" }, svg("circle", { r: HEAD }), svg("path", { d: noseAndEars }));
}
