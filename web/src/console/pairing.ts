/** Makes a fresh pairing code, and says how to use it. */

import { byId, hint, html, toast, write } from "./dom";

interface Offer {
  code: string;
  expires_s: number;
  address: string;
  paired: number;
}

export function offerPairing(token: string): void {
  const ask = (method: string, path: string) =>
    fetch(path, { method, headers: { Authorization: `Bearer ${token}` } }).catch(() => null);
  byId("pair").onclick = async () => {
    const response = await ask("POST", "/pairing-code");
    if (!response?.ok) return toast("No code was made. Check that the program still runs, and try again.");
    const offer: Offer = await response.json();
    byId("pairing").replaceChildren(...steps(offer));
    byId("unpair").hidden = !offer.paired;
    write("unpair", offer.paired > 1 ? `Unpair all ${offer.paired} headsets` : "Unpair the headset");
    byId<HTMLDialogElement>("pair-dialog").showModal();
  };
  byId("unpair").onclick = async () => {
    const done = (await ask("DELETE", "/headsets"))?.ok;
    toast(done ? "No headset is paired any more." : "Nothing was unpaired. Check that the program still runs.");
  };
}

function steps({ code, expires_s, address }: Offer): HTMLElement[] {
  const { protocol, hostname, port } = new URL(address);
  const first =
    protocol === "https:"
      ? html("li", {}, "Put the headset on this computer's Wi-Fi. Its browser warns about the certificate: proceed.")
      : html("li", {}, "Connect it by USB and run ", html("code", {}, `adb reverse tcp:${port} tcp:${port}`));
  // A server that listens on every address does not know by which one the headset reaches it.
  const unknown = protocol === "https:" && ["127.0.0.1", "[::1]"].includes(hostname);
  const target = unknown ? `https://<this computer's address>:${port}` : address;
  const open = html("li", {}, "In its browser, open ", html("code", {}, target));
  return [
    html("ol", {}, first, open, html("li", {}, "Enter this code, on the page or inside VR.")),
    html("p", { id: "code" }, `${code.slice(0, 3)} ${code.slice(3)}`),
    hint(
      `It works once, within ${Math.round(expires_s / 60)} minutes. The headset then stays paired until you unpair it.`,
    ),
  ];
}
