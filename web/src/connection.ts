/** The websocket to the server: hello, pong and reconnection. */

import { type Frame, readFrame, writeAudio } from "./frames";
import type { Audio, Ping, Protocol } from "./protocol.generated";
import { findToken, forgetToken } from "./token";

const VERSION: Protocol["version"] = 1;
const REFUSED = 1008;
const RETRY_MS = 1000;

export type Outgoing = Protocol["client"];
export type Incoming = Exclude<Protocol["server"], Ping> | Frame;

export interface Listener {
  /** Every message but pings. Each connection starts with `welcome`, and the current state follows. */
  message(message: Incoming): void;
  /** The server is out of reach. The connection keeps trying. */
  lost(): void;
  /** The server turned this page away, for good. */
  refused(reason: string): void;
}

/** This page's clock, in seconds. Frame times, also those of WebXR, are on it. */
export function now(): number {
  return performance.now() / 1000;
}

export class Connection {
  private socket: WebSocket | null = null;

  constructor(private readonly listener: Listener) {}

  open(token: string): void {
    const socket = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}/ws`);
    let refusal = "The server refused this page.";
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.send({ type: "hello", protocol: VERSION, token, clock: "own" });
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      const message: Incoming | Ping | null = typeof data === "string" ? JSON.parse(data) : readFrame(data);
      if (message?.type === "refusal") refusal = message.reason;
      if (message?.type === "ping") this.send({ type: "pong", id: message.id, time_s: now() });
      else if (message) this.listener.message(message);
    };
    socket.onclose = ({ code }) => {
      if (code === REFUSED) {
        forgetToken(token);
        const pairing = findToken();
        if (pairing) this.open(pairing);
        else this.listener.refused(refusal);
      } else {
        this.listener.lost();
        setTimeout(() => this.open(token), RETRY_MS);
      }
    };
  }

  /** Return whether it was sent. Nothing is queued: a late press or word would be taken for a new one. */
  send(message: Outgoing): boolean {
    return this.transmit(JSON.stringify(message));
  }

  sendAudio(header: Audio, samples: Int16Array): boolean {
    return this.transmit(writeAudio(header, samples));
  }

  private transmit(data: string | ArrayBuffer): boolean {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(data);
    return true;
  }
}
