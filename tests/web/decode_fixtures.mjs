// Put the shared messages through the pages' own reader and writer, and print what came of each as JSON.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const fixture = (name) => JSON.parse(readFileSync(here(`../protocol/fixtures/${name}.json`), "utf8"));

const { buildSync } = createRequire(here("../../web/package.json"))("esbuild");
const built = buildSync({ entryPoints: [here("../../web/src/frames.ts")], bundle: true, format: "esm", write: false });
const source = Buffer.from(built.outputFiles[0].contents).toString("base64");
const { readFrame, writeAudio } = await import(`data:text/javascript;base64,${source}`);

async function read(hex) {
  try {
    const frame = readFrame(Uint8Array.from(Buffer.from(hex, "hex")).buffer);
    return frame?.file ? { ...frame, file: new Uint8Array(await frame.file.arrayBuffer()) } : frame;
  } catch {
    return "refused";
  }
}

const { audio, ...incoming } = fixture("binary");
const results = { audio: Buffer.from(writeAudio(audio.header, Int16Array.from(audio.arrays.samples))).toString("hex") };
for (const [name, { hex }] of Object.entries(incoming)) results[name] = await read(hex);
for (const [name, hex] of Object.entries(fixture("damaged"))) results[name] = await read(hex);
console.log(JSON.stringify(results, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value)));
