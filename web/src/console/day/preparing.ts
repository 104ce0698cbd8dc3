/** The steps before anything is recorded: the amplifier, the participant and the cap. */

import type { Day, PersonRow } from "../../protocol.generated";
import { counted, hint, html, type Send } from "../dom";
import { action, form, heading, offer, option, type Page } from "./parts";

type Agreement = PersonRow["consents"][number];

const CONSENTS: [Agreement, string][] = [
  ["recording", "Recording their EEG and words"],
  ["audio", "Keeping the sound of their voice"],
  ["sharing", "Sharing their data, without name or date"],
];
const NONE_FOUND =
  "No EEG stream is in sight. Start the amplifier's LSL connector, and it appears here. Or try the day with the simulator.";

export const amplifier: Page = {
  data: (day) => [day.amplifiers, day.amplifier, day.interrupted],
  build(day, send) {
    const alone = day.amplifiers.length === 1;
    const rows = day.amplifiers.map(({ key, name, detail, simulated }) => {
      const connect = () => send({ type: "connect", amplifier: key });
      const text = key === day.amplifier?.key ? "Reconnect" : "Use";
      return offer(name, detail, action(text, connect, !day.amplifier && simulated === alone, `${text} ${name}`));
    });
    const lead = day.amplifier ? `${day.amplifier.name} is connected.` : alone ? NONE_FOUND : "These were found.";
    return [...interrupted(day, send), ...heading("Choose the amplifier", lead), ...rows, lag(day, send)];
  },
};

export const participant: Page = {
  data: ({ people, studies, interrupted, seat }) => [people, studies, interrupted, seat?.person, seat?.study],
  build(day, send) {
    const { people, studies, seat } = day;
    const id = html("input", { name: "id", required: "", maxlength: 40, autocomplete: "off" }) as HTMLInputElement;
    const known = hint("");
    const choices = studies.map(({ name }) => html("option", { value: name }, name));
    const study = html("select", { name: "study" }, html("option", { value: "" }, "None"), ...choices);
    const about = hint("");
    const fields = form(
      "Continue",
      (values) => {
        const consents = values.getAll("consent") as Agreement[];
        send({ type: "admit", participant: id.value, consents, study: String(values.get("study")) || null });
      },
      html("label", { class: "field" }, "Pseudonym", id),
      known,
      html("b", {}, "They have consented to"),
      ...CONSENTS.map(([value, text]) => option("checkbox", "consent", value, false, text)),
      html("label", { class: "field" }, "Study", study),
      about,
    );
    // What is saved replaces the record, so the boxes follow the id. One person's never stay ticked for another.
    let shown: PersonRow | undefined;
    const follow = () => {
      const person = seat?.person ?? people.find((each) => each.id === id.value.trim());
      known.textContent = person ? describe(person) : "Someone new. Use a code such as P01, never their name.";
      if (person === shown) return;
      shown = person;
      for (const box of fields.querySelectorAll<HTMLInputElement>("[name=consent]")) {
        box.checked = person?.consents.includes(box.value as Agreement) ?? false;
      }
    };
    const menu = Object.assign(study as HTMLSelectElement, { value: seat?.study ?? "" });
    const explain = () => {
      about.textContent = studies.find(({ name }) => name === menu.value)?.detail ?? "A free session.";
    };
    Object.assign(id, { value: seat?.person.id ?? "", readOnly: seat !== null, oninput: follow });
    menu.onchange = explain;
    follow();
    explain();
    const pick = (person: PersonRow) =>
      action(person.id, () => {
        id.value = person.id;
        follow();
      });
    const lead = seat ? "To seat someone else, press Next participant." : "Add someone, or pick someone who returns.";
    const returning = people.length ? html("div", { class: "people" }, ...people.map(pick)) : "";
    return [...interrupted(day, send), ...heading("Who is in the chair?", lead), returning, fields];
  },
};

export const cap: Page = {
  data: (day) => [day.amplifier, day.scenes > 0],
  build({ amplifier, scenes }, send) {
    const measure = action("Measure impedances again", () => send({ type: "connect", amplifier: "gtec" }));
    const pair = "The headset is not connected. Press Pair a headset or, to use a monitor, open Scene.";
    return [
      ...heading("Check the cap", amplifier ? "Nothing is recorded yet." : "Choose an amplifier in step 1 first."),
      html(
        "ol",
        {},
        html("li", {}, "Gel the electrodes until every one is good. Pick a square on the map for its advice."),
        html("li", {}, "Exclude a channel that cannot be mended. It is still recorded, but not decoded."),
        html("li", {}, "Above the EEG, change Traces to Spectrum, and press Keep as headset off."),
        html("li", {}, "Put the headset on. The comparison under the spectrum names what it disturbs."),
        html("li", { class: scenes ? "" : "warn" }, scenes ? "The scene is connected." : pair),
      ),
      html(
        "div",
        { class: "line" },
        action("Continue", () => send({ type: "turn", step: "calibration" }), true),
        amplifier?.key === "gtec" ? measure : "",
      ),
    ];
  },
};

function lag({ amplifier }: Day, send: Send): HTMLElement | "" {
  if (!amplifier || amplifier.key === "simulator") return "";
  const detail =
    "Once for each headset and amplifier, with a photodiode on a lens. The scene flashes for half a minute.";
  return offer(
    "The display's lag",
    detail,
    action("Measure the lag", () => send({ type: "measure-lag" })),
  );
}

function describe({ sessions, calibrated, problem }: PersonRow): string {
  return problem ?? `${calibrated ? "Calibrated" : "Not calibrated"}, with ${counted(sessions, "session")} so far.`;
}

function interrupted(day: Day, send: Send): HTMLElement[] {
  return day.interrupted.map(({ id, participant, mode, trials, began }) => {
    const title = `${participant}'s ${mode === "live" ? "live session" : mode} was cut short`;
    const detail = `It began at ${began}, and has ${counted(trials, "trial")}. Resume it if the cap is still on.`;
    const resume = action("Resume", () => send({ type: "revisit", session: id, action: "resume" }), true);
    const made = offer(title, detail, resume);
    made.classList.add("banner");
    return made;
  });
}
