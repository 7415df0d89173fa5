import { afterEach, describe, expect, test, vi } from "vitest";
import { layerFingerprints, readSources } from "../../scripts/fingerprints.js";
import { Store } from "../../src/notebook/store.ts";
import { ENGINE } from "../../src/runtime/engine.ts";
import { makeSource, runSource } from "../support/notebook.ts";

const sources = readSources();
const released = layerFingerprints(sources);
const LAYERS = Object.keys(released);

/** The fingerprints of a release in which one file is edited, or new. */
const edited = (file, edit = (text) => `${text}// edited\n`, from = sources) =>
  layerFingerprints(new Map(from).set(file, edit(from.get(file) ?? "")));

const changedIn = (fingerprints, before = released) => LAYERS.filter((layer) => fingerprints[layer] !== before[layer]);

const lockWith = (change) => (text) => {
  const lock = JSON.parse(text);
  change(lock);
  return JSON.stringify(lock);
};

describe("a layer's fingerprint", () => {
  test("ignores the version, the figures and the two fronts", () => {
    const renumbered = lockWith((lock) => {
      lock.version = lock.packages[""].version = "99.0.0";
    });
    expect(changedIn(edited("package-lock.json", renumbered))).toEqual([]);
    for (const folder of ["figures", "batch", "cli", "extension"]) {
      expect(changedIn(edited(`src/${folder}/new.ts`))).toEqual([]);
    }
  });

  test("changes with a library, and with the scripts that compile and patch code", () => {
    const updated = lockWith((lock) => {
      lock.packages["node_modules/hyparquet"].version = "99.0.0";
    });
    expect(changedIn(edited("package-lock.json", updated))).toEqual(LAYERS);
    expect(changedIn(edited("scripts/kernels.js"))).toEqual(LAYERS);
  });

  test("follows imports of every form through other layers, and no further", () => {
    const project = new Map([
      ["package-lock.json", '{"packages": {}}'],
      ["src/analysis/a.ts", 'import type { B } from "../learning/deep/b.ts";'],
      ["src/learning/deep/b.ts", 'const c = await import("../../numerics/c.ts");'],
      ["src/statistics/d.ts", 'export { e } from "../runtime/e.ts";'],
    ]);
    const changedBy = (file) => changedIn(edited(file, undefined, project), layerFingerprints(project));
    expect(changedBy("src/numerics/c.ts")).toEqual(["numerics", "learning", "analysis"]);
    expect(changedBy("src/learning/kernels/new.ts")).toEqual(["learning", "analysis"]);
    expect(changedBy("src/runtime/e.ts")).toEqual(["runtime", "statistics"]);
  });
});

describe("after an update", () => {
  const CARDS = `sample: s
generate: {events: 300, gaussian: {mean: 1, dim: 1}}
---
sample: b
generate: {events: 300, gaussian: {mean: 0, dim: 1}}
---
classifier: c
signal: s
background: b
method: trees
trees: 3
---
mixture: m
components: {s: c, b: 1 - c}
free: {c: [0, 1]}
method: trees
trees: 3`;
  const built = ENGINE.fingerprints;
  afterEach(() => {
    ENGINE.fingerprints = built;
    vi.restoreAllMocks();
  });

  /** The cards that are computed again, and how many values with trained models in them are stored. */
  async function rerunAfter(file) {
    const source = makeSource(CARDS);
    ENGINE.fingerprints = released;
    await runSource(source);
    ENGINE.fingerprints = edited(file);
    const writes = vi.spyOn(Store.prototype, "write");
    const { computed } = await runSource(source);
    return {
      computed,
      trainings: writes.mock.calls.filter(([, value]) => /"models":/.test(JSON.stringify(value))).length,
    };
  }

  test.each(["src/cards/classifier/report.ts", "src/notebook/runner.ts", "src/analysis/new.ts"])(
    "of %s, results are made again from the stored models",
    async (file) => expect(await rerunAfter(file)).toEqual({ computed: ["s", "b", "c", "m"], trainings: 0 }),
  );

  test.each(["learning/trees/kernels", "samples", "events/generators", "numerics", "runtime"])(
    "of code in %s, which a training reaches, the models are trained again",
    async (folder) => expect((await rerunAfter(`src/${folder}/new.ts`)).trainings).toBeGreaterThanOrEqual(2),
  );
});
