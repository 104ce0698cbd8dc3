/** The caption on a monitor, as elements over the canvas. */

import type { Block, Caption } from "./caption";
import { byId, element } from "./dom";

const drawn = new Map<string, string>();

export function drawOverlay(caption: Caption): void {
  document.body.classList.toggle("low", caption.low);
  for (const part of ["main", "card", "mark"] as const) {
    // Unchanged text is left alone, or a screen reader would read it again.
    const signature = JSON.stringify(caption[part], (_, value) => (value instanceof Image ? value.src : value));
    if (drawn.get(part) !== signature) byId(part).replaceChildren(...caption[part].map(elementOf));
    drawn.set(part, signature);
  }
}

function elementOf(block: Block): HTMLElement {
  switch (block.kind) {
    case "text":
      return element("p", { className: block.style }, block.text);
    case "pictures":
      // The decoded images themselves, since a copy might not be ready for this frame.
      return element("div", { className: block.example ? "pictures faded" : "pictures" }, ...block.images);
    case "bar": {
      const bar = element("div", { className: "bar" }, element("span", {}, block.label), element("b", {}, block.value));
      bar.style.setProperty("--fraction", String(block.fraction));
      return bar;
    }
    case "scale":
      return element(
        "div",
        { className: "scale" },
        ...[..."12345"].map((value) => element("button", { value }, value)),
      );
    case "cross":
      return element("div", { className: "cross" });
  }
}
