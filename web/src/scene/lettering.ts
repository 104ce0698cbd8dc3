/** Draws a caption's blocks on a canvas, for the headset, which cannot show the page's elements. */

import type { Block, TextStyle } from "../display/caption";

type Pen = CanvasRenderingContext2D;
/** Something `height` pixels tall, which `draw` paints from y = 0 down. */
interface Row {
  height: number;
  draw(): void;
}

const MARGIN = 28;
const GAP = 14;

/** Size in pixels, weight, and the colour's name in the style sheet. */
const TYPE: Record<TextStyle, [number, number, string]> = {
  cue: [120, 400, "ink"],
  title: [60, 400, "ink"],
  prompt: [44, 400, "ink"],
  notice: [38, 400, "warm"],
  detail: [32, 400, "faint"],
  label: [32, 600, "faint"],
  mark: [40, 600, "warm"],
  example: [42, 400, "accent"],
  rightKind: [40, 600, "accent"],
  solid: [40, 600, "good"],
  dissolve: [40, 600, "bad"],
  given: [40, 600, "warm"],
  unknown: [40, 600, "faint"],
};

export interface Sheet {
  /** Where the blocks sit if they leave room: 0 at the top, 0.5 in the middle. */
  anchor: number;
  backed: boolean;
}

/** Stack the blocks, shrinking them if they would not fit. */
export function letter(pen: Pen, blocks: Block[], { anchor, backed }: Sheet): void {
  const { width, height } = pen.canvas;
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  const rows = blocks.map((block) => rowOf(pen, block, width - 2 * MARGIN));
  const needed = rows.reduce((sum, row) => sum + row.height + GAP, 2 * MARGIN - GAP);
  const scale = Math.min(1, height / needed);
  pen.setTransform(scale, 0, 0, scale, width / 2, anchor * (height - scale * needed));
  if (backed) plate(pen, "glass", -width / 2, 0, width, needed, MARGIN);
  pen.translate(0, MARGIN);
  pen.textBaseline = "middle";
  for (const row of rows) {
    row.draw();
    pen.translate(0, row.height + GAP);
  }
}

function rowOf(pen: Pen, block: Block, width: number): Row {
  switch (block.kind) {
    case "text":
      return paragraph(pen, block.text, block.style, width);
    case "pictures":
      return gallery(pen, block, width);
    case "bar":
      return bar(pen, block, Math.min(width, 480));
    case "scale":
      return scale(pen, block.chosen);
    case "cross":
      return {
        height: 32,
        draw() {
          plate(pen, "faint", -16, 14, 32, 4, 0);
          plate(pen, "faint", -2, 0, 4, 32, 0);
        },
      };
  }
}

function paragraph(pen: Pen, text: string, style: TextStyle, width: number): Row {
  const leading = 1.25 * TYPE[style][0];
  choose(pen, style);
  const lines: string[] = [];
  for (const word of text.split(/\s+/)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && pen.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return {
    height: leading * lines.length,
    draw() {
      choose(pen, style);
      for (const [index, line] of lines.entries()) pen.fillText(line, 0, (index + 0.5) * leading, width);
    },
  };
}

function gallery(pen: Pen, { images, example }: Block & { kind: "pictures" }, width: number): Row {
  const cell = width / images.length;
  const height = Math.min(cell, 0.45 * width);
  return {
    height,
    draw() {
      pen.filter = example ? "grayscale(1) blur(2px) opacity(0.55)" : "none";
      for (const [index, image] of images.entries()) {
        const fit = Math.min((cell - GAP) / image.naturalWidth, height / image.naturalHeight);
        const [w, h] = [fit * image.naturalWidth, fit * image.naturalHeight];
        pen.drawImage(image, (index + 0.5) * cell - (width + w) / 2, (height - h) / 2, w, h);
      }
      pen.filter = "none";
    },
  };
}

function bar(pen: Pen, { label, value, fraction }: Block & { kind: "bar" }, width: number): Row {
  return {
    height: 50,
    draw() {
      choose(pen, "detail", "left");
      pen.fillText(label, -width / 2, 20, width - 110);
      choose(pen, "label", "right");
      pen.fillStyle = colour("ink");
      pen.fillText(value, width / 2, 20);
      plate(pen, "edge", -width / 2, 43, width, 7, 3);
      plate(pen, "accent", -width / 2, 43, fraction * width, 7, 3);
    },
  };
}

function scale(pen: Pen, chosen: number | null): Row {
  return {
    height: 110,
    draw() {
      for (let value = 1; value <= 5; value++) {
        const x = 130 * (value - 3);
        plate(pen, value === chosen ? "accent" : "edge", x - 50, 5, 100, 100, 50);
        choose(pen, "prompt");
        if (value === chosen) pen.fillStyle = "#000";
        pen.fillText(String(value), x, 57);
      }
    },
  };
}

function choose(pen: Pen, style: TextStyle, align: CanvasTextAlign = "center"): void {
  const [size, weight, name] = TYPE[style];
  pen.font = `${weight} ${size}px system-ui, sans-serif`;
  pen.fillStyle = colour(name);
  pen.textAlign = align;
}

function plate(pen: Pen, name: string, x: number, y: number, width: number, height: number, radius: number): void {
  pen.fillStyle = colour(name);
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

const palette = getComputedStyle(document.documentElement);

function colour(name: string): string {
  return palette.getPropertyValue(`--${name}`);
}
