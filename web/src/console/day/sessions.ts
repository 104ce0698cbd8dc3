/** The participant's sessions, and the report of each. */

import type { SessionRow } from "../../protocol.generated";
import { findToken } from "../../token";
import { byId, hint, html, table, write } from "../dom";
import { noteList } from "../remarks";
import { action, heading, type Page } from "./parts";

export const sessions: Page = {
  data: (day) => day.seat,
  build({ seat }, send) {
    if (!seat) return [];
    const shareable = seat.person.consents.includes("sharing");
    const cells = (session: SessionRow) => {
      const { id, began, mode, trials, study, simulated, notes } = session;
      const button = (text: string, what: "replay" | "export" | "fit" | "resume") =>
        action(text, () => send({ type: "revisit", session: id, action: what }), false, `${text} ${id}`);
      const kind = [mode === "live" ? "Live" : "Calibration", study && `study ${study}`, simulated && "simulated"];
      const buttons = [
        action("Report", () => showReport(id), false, `Report ${id}`),
        button("Replay", "replay"),
        Object.assign(button("Export", "export"), { disabled: !shareable }),
        session.unfitted ? button("Fit", "fit") : "",
        session.resumable ? button("Resume", "resume") : "",
      ];
      const about = html("div", {}, kind.filter(Boolean).join(", "), noteList(notes));
      return [html("span", { title: id }, began), about, String(trials), html("div", { class: "line" }, ...buttons)];
    };
    return [
      ...heading(`The sessions of ${seat.person.id}`, "A replay plays in the scene and on the audience page."),
      seat.sessions.length
        ? table(["Began", "Kind and notes", "Trials", ""], seat.sessions.map(cells))
        : hint("None yet."),
      shareable ? "" : hint("Export needs their consent to sharing, which step 2 records."),
      html(
        "div",
        { class: "line" },
        action("Next participant", () => send({ type: "dismiss" }), true),
      ),
    ];
  },
};

let wanted = "";

/** It opens within the console, so that no tab is left with it when the participant has gone. */
async function showReport(id: string): Promise<void> {
  const save = byId<HTMLAnchorElement>("save-report");
  wanted = id;
  save.hidden = true;
  byId("report").replaceChildren();
  write("report-title", `Making the report of ${id}. That can take some minutes.`);
  byId<HTMLDialogElement>("report-dialog").showModal();
  const request = { headers: { Authorization: `Bearer ${findToken()}` } };
  const response = await fetch(`/reports/${encodeURIComponent(id)}`, request).catch(() => null);
  const text = (await response?.text()) ?? "";
  if (wanted !== id) return;
  if (!response?.ok) {
    const cause = response?.status === 409 ? JSON.parse(text).detail : "The program's terminal may say why.";
    return write("report-title", `There is no report. ${cause}`);
  }
  write("report-title", `The report of ${id}`);
  URL.revokeObjectURL(save.href);
  byId("report").replaceChildren(html("iframe", { title: "Report", sandbox: "", srcdoc: text }));
  const href = URL.createObjectURL(new Blob([text], { type: "text/html" }));
  Object.assign(save, { href, download: `${id}.html`, hidden: false });
}
