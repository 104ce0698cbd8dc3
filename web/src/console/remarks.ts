/** What has been put on record in this session: notes, departures from the study, and blocked photos. */

import type { NoteRow, Status } from "../protocol.generated";
import { button, byId, hint, html, onText, redraw, type Send, toast, write } from "./dom";

export function offerRemarks(send: Send): void {
  byId("open-remarks").onclick = () => byId<HTMLDialogElement>("remarks-dialog").showModal();
  onText("note-form", "note", (text) => {
    const sent = send({ type: "note", text });
    if (sent) toast(`Noted: ${text}`);
    return sent;
  });
}

export function showRemarks({ notes, blocked, departures, study }: Status, send: Send): void {
  const count = notes.length + blocked.length;
  write("open-remarks", count ? `Notes and blocks (${count})` : "Notes and blocks");
  redraw("remarks", [notes, blocked], () => [
    html("h4", {}, "Notes"),
    notes.length ? noteList(notes) : hint("None yet."),
    html("h4", {}, "Photos blocked in this session"),
    ...(blocked.length ? [] : [hint("None.")]),
    ...blocked.map(({ picture, name }) => {
      const unblock = () => send({ type: "block", picture, blocked: false });
      return html("p", {}, `${name} `, button("Unblock", `Unblock the photo of ${name}`, unblock));
    }),
  ]);
  byId("departures").hidden = !departures.length;
  write("departures", `This session departs from the study ${study}, and is flagged. ${departures.join(" ")}`);
}

export function noteList(notes: NoteRow[]): HTMLElement {
  const line = ({ at, text }: NoteRow) => html("li", {}, html("time", {}, at?.slice(11, 19) ?? ""), text);
  return html("ul", { class: "notes" }, ...notes.map(line));
}
