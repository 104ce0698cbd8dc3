/** Trades a short code, which can be typed in a headset, for a token. */

import { byId } from "../display/dom";
import { fill, type Words, wordsFor } from "../display/words";
import { keepToken } from "../token";

export function offerPairing(onToken: (token: string) => void): void {
  const code = byId<HTMLInputElement>("code");
  byId("pairing").onsubmit = async (event) => {
    event.preventDefault();
    const { token, detail } = await pair(code.value.replace(/\s/g, ""));
    code.value = "";
    byId("pairing-problem").textContent = token ? "" : String(detail);
    if (!token) return;
    keepToken(token);
    onToken(token);
  };
}

export function showPairing(needed: boolean, words: Words): void {
  byId("code-label").textContent = words.enterCode;
  byId("pair").textContent = words.pair;
  byId("pairing").hidden = !needed;
  if (needed) byId("code").focus();
}

async function pair(code: string): Promise<{ token?: string; detail?: string }> {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch("/pair", { method: "POST", headers, body: JSON.stringify({ code }) });
    return await response.json();
  } catch {
    return { detail: fill(wordsFor(null).noServer, { address: location.origin }) };
  }
}
