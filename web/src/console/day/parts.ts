/** What the pages of the lab day are built from. */

import type { CheckRow, Day } from "../../protocol.generated";
import { html, type Send } from "../dom";

export type Child = Node | string;

/** It is drawn again only when `data` changes, so that nothing typed is lost. */
export interface Page {
  data(day: Day): unknown;
  build(day: Day, send: Send): Child[];
}

const MARKS: Record<CheckRow["status"], string> = { ok: "✓", note: "●", fail: "■", loading: "…" };

export function action(text: string, onClick: () => void, primary = false, label = text): HTMLButtonElement {
  const made = html("button", { type: "button", class: primary ? "primary" : "", "aria-label": label }, text);
  made.onclick = onClick;
  return made as HTMLButtonElement;
}

/** One thing that can be done: its name, what it means, and its buttons. */
export function offer(title: string, detail: string, ...buttons: Child[]): HTMLElement {
  return html("div", { class: "offer" }, html("div", {}, html("b", {}, title), html("p", {}, detail)), ...buttons);
}

export function heading(title: string, lead: string): HTMLElement[] {
  return [html("h3", {}, title), html("p", { class: "lead" }, lead)];
}

export function checkList(rows: CheckRow[]): HTMLElement {
  const line = ({ name, status, detail }: CheckRow) =>
    html("li", { class: status }, html("i", { title: status }, MARKS[status]), html("b", {}, name), detail);
  return html("ul", { class: "checks" }, ...rows.map(line));
}

export function option(kind: "checkbox" | "radio", name: string, value: string, checked: boolean, ...text: Child[]) {
  const input = Object.assign(html("input", { type: kind, name, value }), { checked });
  return html("label", { class: "option" }, input, html("span", {}, ...text));
}

export function form(submit: string, onSubmit: (values: FormData) => void, ...fields: Child[]): HTMLFormElement {
  const made = html("form", {}, ...fields, html("button", { class: "primary" }, submit)) as HTMLFormElement;
  made.onsubmit = (event) => {
    event.preventDefault();
    onSubmit(new FormData(made));
  };
  return made;
}
