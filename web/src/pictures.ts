/** The latest picture of each slot, found by the key that the state names. */

import type { PictureFrame } from "./frames";

export class Pictures {
  private readonly slots = new Map<number, { key: string; image: HTMLImageElement }>();

  /** `onLoad` is called whenever another picture is ready to be drawn. */
  constructor(private readonly onLoad: () => void) {}

  add({ slot, key, file }: PictureFrame): void {
    const old = this.slots.get(slot);
    if (old?.key === key) return;
    if (old) URL.revokeObjectURL(old.image.src);
    const image = new Image();
    image.onload = this.onLoad;
    image.src = URL.createObjectURL(file);
    this.slots.set(slot, { key, image });
  }

  /** Return the picture once it has loaded. Its `src` suits an `<img>`. */
  get(key: string): HTMLImageElement | undefined {
    for (const held of this.slots.values()) {
      if (held.key === key && held.image.naturalWidth > 0) return held.image;
    }
    return undefined;
  }
}
