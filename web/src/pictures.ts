/** The latest picture of each slot, found by the key that the state names. */

import type { PictureFrame } from "./frames";

export class Pictures {
  private readonly slots = new Map<number, { key: string; image: HTMLImageElement; decoded: boolean }>();

  /** `onLoad` is called whenever another picture is ready to be drawn. */
  constructor(private readonly onLoad: () => void) {}

  add({ slot, key, file }: PictureFrame): void {
    const old = this.slots.get(slot);
    if (old?.key === key) return;
    if (old) URL.revokeObjectURL(old.image.src);
    // Left to itself, a browser may paint an image some frames after it was put on the page.
    const image = Object.assign(new Image(), { alt: "", decoding: "sync", src: URL.createObjectURL(file) });
    const held = { key, image, decoded: false };
    this.slots.set(slot, held);
    image.decode().then(
      () => {
        held.decoded = true;
        this.onLoad();
      },
      () => console.warn(`The picture ${key} was not decoded.`),
    );
  }

  clear(): void {
    for (const { image } of this.slots.values()) URL.revokeObjectURL(image.src);
    this.slots.clear();
  }

  /** Return the picture once it is decoded. Its `src` suits an `<img>`. */
  get(key: string): HTMLImageElement | undefined {
    for (const held of this.slots.values()) {
      if (held.key === key && held.decoded) return held.image;
    }
    return undefined;
  }
}
