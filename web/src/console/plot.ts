/** What the traces and the spectrum share. */

import { byId } from "./dom";

export interface Sheet {
  pen: CanvasRenderingContext2D;
  colour(name: string): string;
}

/** Size and wipe a canvas, and return a pen that draws in CSS pixels. */
export function blank(canvas: HTMLCanvasElement, width: number, height: number): Sheet | null {
  const pen = canvas.getContext("2d");
  if (!pen) return null;
  const style = getComputedStyle(canvas);
  const density = devicePixelRatio * (canvas.currentCSSZoom ?? 1);
  canvas.width = width * density;
  canvas.height = height * density;
  canvas.style.height = `${height}px`;
  pen.scale(density, density);
  pen.font = `11px ${style.fontFamily}`;
  pen.textBaseline = "middle";
  return { pen, colour: (name) => style.getPropertyValue(`--${name}`) };
}

/** Return a menu whose choice outlasts a reload. */
export function remembered(id: string, onChange: () => void): HTMLSelectElement {
  const menu = byId<HTMLSelectElement>(id);
  const kept = localStorage.getItem(id);
  if ([...menu.options].some((option) => option.value === kept)) menu.value = kept ?? "";
  menu.onchange = () => {
    localStorage.setItem(id, menu.value);
    onChange();
  };
  return menu;
}

export function quantile(values: number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.floor(share * values.length)] ?? 0;
}
