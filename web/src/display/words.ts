/** The page's own few words. Prompts and names come from the server, already in the participant's language. */

import type { State } from "../protocol.generated";

const ENGLISH = {
  simulated: "SIMULATED",
  replay: "REPLAY",
  connecting: "Waiting for the session…",
  lost: "The connection is lost. Trying again…",
  notTaken: "That press did not reach the session. Please try again.",
  noMicrophone: "The microphone is not available. Allow it in the browser, or have the word typed.",
  guess: "Best guess",
  confidence: "Confidence",
  probably: (kind: string) => `Probably ${kind}`,
  chance: (count: number) => `Chance, among ${count}`,
  repeats: (count: number) => `From ${count} imaginings`,
  more: (count: number) => `and ${count} more`,
  progress: (done: number, total: number) => `${done} of ${total}`,
  solid: "Confirmed",
  dissolve: "Not a match",
  given: "Given, not decoded",
  unknown: "Unknown word",
  imagine: "Imagine",
  again: "Imagine again",
  continue: "Continue",
  speak: "Hold to speak",
  speaking: "Speak now…",
  typeWord: "Type the word",
  undo: "Undo the word",
  stick: "Stick",
  pressStick: "Press stick",
  choose: "Choose",
  confirm: "Confirm",
  space: "Space",
  imagines: (name: string) => `The simulated participant imagines: ${name}`,
  answer: (name: string) => `Say “${name}”`,
  demoChoose: "Choose what the simulated participant imagines.",
  demoPress: "Press Space. The world goes dark while it imagines.",
  demoAnswer: "See the guess, then say the word.",
  autoplay: "Run by itself",
};

export type Words = typeof ENGLISH;

const ITALIAN: Words = {
  simulated: "SIMULATO",
  replay: "REPLICA",
  connecting: "In attesa della sessione…",
  lost: "Connessione persa. Nuovo tentativo…",
  notTaken: "Il comando non è arrivato alla sessione. Riprova.",
  noMicrophone: "Il microfono non è disponibile. Consentilo nel browser, oppure fai digitare la parola.",
  guess: "Ipotesi migliore",
  confidence: "Probabilità",
  probably: (kind) => `Probabilmente ${kind}`,
  chance: (count) => `A caso, tra ${count}`,
  repeats: (count) => `Da ${count} prove`,
  more: (count) => `e altri ${count}`,
  progress: (done, total) => `${done} di ${total}`,
  solid: "Confermato",
  dissolve: "Non corrisponde",
  given: "Dato, non decodificato",
  unknown: "Parola sconosciuta",
  imagine: "Immagina",
  again: "Immagina ancora",
  continue: "Continua",
  speak: "Tieni premuto e parla",
  speaking: "Parla ora…",
  typeWord: "Scrivi la parola",
  undo: "Annulla la parola",
  stick: "Levetta",
  pressStick: "Premi la levetta",
  choose: "Scegli",
  confirm: "Conferma",
  space: "Spazio",
  imagines: (name) => `Il partecipante simulato immagina: ${name}`,
  answer: (name) => `Di’ “${name}”`,
  demoChoose: "Scegli che cosa immagina il partecipante simulato.",
  demoPress: "Premi Spazio. Mentre immagina, il mondo si oscura.",
  demoAnswer: "Guarda l’ipotesi, poi di’ la parola.",
  autoplay: "Procedi da solo",
};

export function wordsFor(state: State | null): Words {
  return state?.language === "it" ? ITALIAN : ENGLISH;
}

/** What the A button does now, in a word. */
export function actionName(state: State): string | null {
  return (
    state.action && wordsFor(state)[state.action === "imagine" && state.phase === "cloud" ? "again" : state.action]
  );
}

/** What the simulated participant has been asked to imagine. */
export function chosenName({ demo }: State): string | null {
  return demo?.options.find(({ concept }) => concept === demo.chosen)?.name ?? null;
}

/** Rounding never makes a guess look certain, or impossible. */
export function percent(probability: number): string {
  if (probability > 0.99) return ">99%";
  if (probability < 0.001) return "<0.1%";
  return `${(100 * probability).toFixed(probability < 0.0095 ? 1 : 0)}%`;
}
