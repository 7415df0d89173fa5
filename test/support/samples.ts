import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";
import { compileDensity } from "../../src/events/generators/density.ts";
import { gaussianOf } from "../../src/events/generators/gaussians.ts";
import { keyOf } from "../../src/runtime/hash.ts";
import { fileDataset, generatedDataset, surveyed } from "../../src/samples/dataset.ts";
import { makeSample } from "../../src/samples/make-sample.ts";
import { makeWork } from "./work.ts";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mll-samples-"));
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));
const STANDING = ["../samples/fixtures", "../../examples"].map((folder) => path.join(import.meta.dirname, folder));

function shapeOf({ gaussian, mixture = [{ weight: 1, gaussian }], density, range }) {
  if (density) return { kind: "density", density: compileDensity(density), range };
  const filled = (one) => ({ ...one, gaussian: gaussianOf({ mean: 0, covariance: 1, ...one.gaussian }) });
  return { kind: "gaussians", components: mixture.map(filled) };
}

async function read(names, options, files, work) {
  const found = [];
  for (const shown of names) {
    const contents = files[shown] ?? fs.readFileSync(STANDING.map((at) => path.join(at, shown)).find(fs.existsSync));
    const hash = keyOf(Buffer.from(contents).toString("base64"));
    const file = { shown, hash, path: path.join(scratch, `${hash}-${path.basename(shown)}`) };
    fs.writeFileSync(file.path, contents);
    found.push(file);
  }
  return fileDataset(await surveyed(found, options, () => work), options);
}

/**
 * Samples by name, with no notebook. A spec takes its events from `file`, `generate` or `from`. A file is one of
 * `files` (name → contents), a fixture or an example's. `passes` lists the reads that `work` has made.
 */
export async function makeSamples(specs, { files = {}, invFb = 1, seed = 1 } = {}) {
  const passes = [];
  const work = { ...makeWork({ seed }), progress: ({ stage, fraction }) => fraction === 0 && passes.push(stage) };
  const made = { work, passes };
  for (const [name, { file, tree, sumOfWeights, generate, from, weight, ...spec }] of Object.entries(specs)) {
    const events = file
      ? await read([file].flat(), { tree, sumOfWeights }, files, work)
      : generate
        ? generatedDataset({ shape: shapeOf(generate), events: generate.events, seed, stream: [name] })
        : [from].flat().map((part) => made[part]);
    made[name] = makeSample({ name, events, weight: weight?.toString(), luminosity: { invFb, scale: invFb }, ...spec });
  }
  return made;
}

/** An LHE file of events with these nominal weights in pb, and the weight `up` twice as large. */
export function lhe(weights, crossSectionPb, { strategy = 4, errorPb = 0, runCard = "" } = {}) {
  const event = (weight) => [
    `<event>\n1 1 ${weight} 100 0.01 0.1\n25 1 0 0 0 0 0 0 0 125 125 0 9`,
    `<rwgt><wgt id='up'> ${2 * weight} </wgt></rwgt>\n</event>`,
  ];
  const header = `<header><MGRunCard>\n${runCard}\n</MGRunCard></header>`;
  const init = `<init>\n2212 2212 6500 6500 0 0 0 0 ${strategy} 1\n${crossSectionPb} ${errorPb} 1 1\n</init>`;
  const lines = ['<LesHouchesEvents version="3.0">', header, init, ...weights.flatMap(event), "</LesHouchesEvents>\n"];
  return lines.join("\n");
}
