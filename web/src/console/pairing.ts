/** Makes a fresh pairing code, and says how to use it. */

import { byId, hint, html, toast } from "./dom";

interface Offer {
  code: string;
  expires_s: number;
  address: string;
}

export function offerPairing(token: string): void {
  byId("pair").onclick = async () => {
    const request = { method: "POST", headers: { Authorization: `Bearer ${token}` } };
    const response = await fetch("/pairing-code", request).catch(() => null);
    if (!response?.ok) return toast("No code was made. Check that the session still runs, and try again.");
    byId("pairing").replaceChildren(...steps(await response.json()));
    byId<HTMLDialogElement>("pair-dialog").showModal();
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
    html("ol", {}, first, open, html("li", {}, "Enter this code.")),
    html("p", { id: "code" }, `${code.slice(0, 3)} ${code.slice(3)}`),
    hint(`It works once, within ${Math.round(expires_s / 60)} minutes. Earlier codes no longer work.`),
  ];
}
