/** Small helpers for the page. Text only ever enters it as text nodes, so nothing that a user types becomes markup. */

import type { Outgoing } from "../connection";

/** Returns whether the message left. */
export type Send = (message: Outgoing) => boolean;

type Child = Node | string;
type Attributes = Record<string, string | number>;

const SVG = "http://www.w3.org/2000/svg";
const TOAST_MS = 5000;
const drawn = new WeakMap<Element, string>();
let toastTimer = 0;

export function byId<T extends Element = HTMLElement>(id: string): T {
  const found = document.querySelector<T>(`#${id}`);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

export function html(tag: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

export function button(text: string, label: string, onClick: () => void): HTMLElement {
  const made = html("button", { type: "button", class: "small", "aria-label": label }, text);
  made.onclick = onClick;
  return made;
}

export function table(heads: string[], rows: Child[][]): HTMLElement {
  const line = (tag: string, cells: Child[]) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const body = html("tbody", {}, ...rows.map((row) => line("td", row)));
  return html("table", {}, html("thead", {}, line("th", heads)), body);
}

export function hint(text: string): HTMLElement {
  return html("p", { class: "hint" }, text);
}

/** Rebuild an element only when `data` has changed: a rebuild would swallow a click under way, and the focus. */
export function redraw(id: string, data: unknown, build: () => Child[]): void {
  const element = byId(id);
  const key = JSON.stringify(data);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  element.replaceChildren(...build());
}

export function write(id: string, text: string): void {
  redraw(id, text, () => [text]);
}

export function enable(id: string, enabled: boolean): void {
  byId<HTMLButtonElement>(id).disabled = !enabled;
}

/** Hand a form's text to `submit`, and clear it if that returns true. */
export function onText(formId: string, inputId: string, submit: (text: string) => boolean): void {
  const input = byId<HTMLInputElement>(inputId);
  byId(formId).onsubmit = (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (text && submit(text)) input.value = "";
  };
}

export function toast(text: string): void {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Small probabilities keep a decimal, and rounding never makes one look impossible or certain. */
export function percent(share: number): string {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.99 && share < 1) return ">99%";
  return `${Number((100 * share).toFixed(share < 0.1 ? 1 : 0))}%`;
}

function fill<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}
