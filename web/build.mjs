// Compile the pages into one flat folder: node build.mjs FOLDER
import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const PAGES = { scene: "index.html", audience: "audience.html", console: "console.html" };

if (process.argv.length !== 3) throw new Error("Name the folder to build into: node build.mjs FOLDER");
const out = resolve(process.argv[2]);
const here = (...parts) => join(fileURLToPath(new URL(".", import.meta.url)), ...parts);
const pages = Object.keys(PAGES).filter((page) => existsSync(here("src", page, "main.ts")));

const sources = pages.flatMap((page) => [
  { in: here("src", page, "main.ts"), out: page },
  { in: here("src", page, "style.css"), out: page },
]);

mkdirSync(out, { recursive: true });
await build({
  entryPoints: [...sources, { in: here("src", "scene", "microphone.worklet.ts"), out: "microphone" }],
  outdir: out,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".glsl": "text" },
  logLevel: "warning",
});
for (const page of pages) copyFileSync(here("src", page, "index.html"), join(out, PAGES[page]));
copyFileSync(here("node_modules", "three", "LICENSE"), join(out, "three-LICENSE.txt"));
