/** Binary messages: `DWLK`, a uint32 header length, a JSON header padded to four bytes, then the payload. */

import type { Audio, Cloud, Picture, Protocol, Solid, Texture } from "./protocol.generated";

const MAGIC = 0x4b4c5744; // "DWLK", little-endian
const PREFIX_BYTES = 8;

export interface CloudFrame extends Cloud {
  positions: Int16Array;
  normals: Int8Array;
  colours: Uint8Array;
}

export interface SolidFrame extends Solid {
  positions: Float32Array;
  normals: Float32Array;
  indices: Uint32Array;
  colours: Uint8Array;
}

export interface TextureFrame extends Texture {
  uvs: Uint16Array;
  file: Blob;
}

export interface PictureFrame extends Picture {
  file: Blob;
}

export type Frame = CloudFrame | SolidFrame | TextureFrame | PictureFrame;

/** Return the frame as views of `buffer`, or null for a type that this page does not know. Throws if it is damaged. */
export function readFrame(buffer: ArrayBuffer): Frame | null {
  const prefix = new DataView(buffer, 0, PREFIX_BYTES);
  if (prefix.getUint32(0, true) !== MAGIC) throw new Error("A binary message does not start with DWLK.");
  const text = new Uint8Array(buffer, PREFIX_BYTES, prefix.getUint32(4, true));
  const header: Protocol["binary"] = JSON.parse(new TextDecoder().decode(text));
  const start = PREFIX_BYTES + text.length;
  const expect = (bytes: number) => {
    const came = buffer.byteLength - start;
    if (came !== bytes) throw new Error(`A ${header.type} promises ${bytes} bytes, and ${came} came.`);
  };

  switch (header.type) {
    case "cloud": {
      const n = 3 * header.groups.reduce((sum, group) => sum + group.particles, 0);
      expect(4 * n);
      return {
        ...header,
        positions: new Int16Array(buffer, start, n),
        normals: new Int8Array(buffer, start + 2 * n, n),
        colours: new Uint8Array(buffer, start + 3 * n, n),
      };
    }
    case "solid": {
      const n = 3 * header.vertices;
      expect(9 * n + 12 * header.triangles);
      const indices = new Uint32Array(buffer, start + 8 * n, 3 * header.triangles);
      if (indices.some((index) => index >= header.vertices)) throw new Error("A solid names a vertex that it lacks.");
      return {
        ...header,
        positions: new Float32Array(buffer, start, n),
        normals: new Float32Array(buffer, start + 4 * n, n),
        indices,
        colours: new Uint8Array(buffer, start + 8 * n + indices.byteLength, n),
      };
    }
    case "texture":
      expect(4 * header.vertices + header.size);
      return {
        ...header,
        uvs: new Uint16Array(buffer, start, 2 * header.vertices),
        file: new Blob([new Uint8Array(buffer, start + 4 * header.vertices)], { type: "image/jpeg" }),
      };
    case "picture":
      expect(header.size);
      return { ...header, file: new Blob([new Uint8Array(buffer, start)], { type: `image/${header.format}` }) };
    default:
      return null;
  }
}

export function writeAudio(header: Audio, samples: Int16Array): ArrayBuffer {
  const json = JSON.stringify(header);
  const text = new TextEncoder().encode(json.padEnd(4 * Math.ceil(json.length / 4)));
  const buffer = new ArrayBuffer(PREFIX_BYTES + text.length + samples.byteLength);
  const prefix = new DataView(buffer);
  prefix.setUint32(0, MAGIC, true);
  prefix.setUint32(4, text.length, true);
  new Uint8Array(buffer, PREFIX_BYTES).set(text);
  new Int16Array(buffer, PREFIX_BYTES + text.length).set(samples);
  return buffer;
}
