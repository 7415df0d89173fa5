import { afterEach, expect, test, vi } from "vitest";
import { backgroundTails } from "../../src/analysis/templates/background-tails.ts";
import { unscaled } from "../../src/analysis/templates/views.ts";
import { streamedLogits, trainedScorer } from "../../src/learning/classifier/scorer.ts";
import { linearEdges } from "../../src/numerics/histogram.ts";
import { sum } from "../../src/numerics/vectors.ts";
import { keepsReduced } from "../../src/samples/selection-reader.ts";
import { bounded } from "../../src/samples/thinning.ts";
import { makeSamples } from "../support/samples.ts";
import { makeWork } from "../support/work.ts";

vi.mock("../../src/samples/selection-reader.ts", { spy: true });
afterEach(() => vi.mocked(keepsReduced).mockReset());

const drawn = (events, mean, keys) => ({ generate: { events, gaussian: { mean: [mean, 0] } }, ...keys });
const SPECS = {
  signal: drawn(2000, 1, { yield: 10 }),
  rare: drawn(500, 0.5, { yield: 100 }),
  common: drawn(150_000, 0, { cut: "x1 > -2", weight: "where(x2 > 3, 1000, 1)", yield: 1000 }),
  background: { from: ["rare", "common"] },
};

test("a random part keeps small processes and heavy events whole, and its sums are those of all", async () => {
  const { background, work } = await makeSamples(SPECS);
  const [part] = await bounded([background], work, 20_500);
  const [rare, common] = await part.members(work);
  expect(rare.count).toBe(500);
  expect(common.count).toBeGreaterThan(10_000);
  expect(common.count).toBeLessThan(20_000);
  for (const shifts of [undefined, { x1: "x1 - 1" }]) {
    const [all, some] = [await background.load(["x2 > 3"], work, shifts), await part.load(["x2 > 3"], work, shifts)];
    expect(sum(some.values[0])).toBe(sum(all.values[0]));
    const ids = new Set(all.ids);
    expect(some.ids.every((id) => ids.has(id))).toBe(true);
    const variance = sum(some.weights.map((weight) => weight ** 2)) - sum(all.weights.map((weight) => weight ** 2));
    expect(Math.abs(sum(some.weights) - sum(all.weights))).toBeLessThan(4 * Math.sqrt(variance));
  }
  expect(await bounded([background], work, 200_000)).toEqual([background]);
});

test("streamed events get the logits and the tails of loaded ones, on any number of threads", async () => {
  const { signal, background, work } = await makeSamples(SPECS);
  const features = ["x1", "x2"];
  const classes = { signal: [{ sample: signal, scale: 1 }], background: [{ sample: background, scale: 1 }] };
  const settings = { method: "trees", trees: 3, folds: 2 };
  const scorer = trainedScorer(classes, { features, settings, key: settings }, 1);
  const logits = await scorer.logits(await background.load(features, work), work);
  const view = { sample: unscaled(background), scale: 2, cut: "x2 > -1" };
  const bins = { variable: "x1", edges: linearEdges(-3, 6, 20), isTwoSided: true };
  const loaded = await backgroundTails([view], bins, work);
  expect(loaded).toHaveLength(3);

  vi.mocked(keepsReduced).mockReturnValue(false);
  const { threads } = makeWork({ threads: 2 });
  const streamed = await streamedLogits(await scorer.fitted(work), background.shape(features), { ...work, threads });
  threads.close();
  expect(Buffer.from(streamed.buffer).equals(Buffer.from(logits.buffer))).toBe(true);
  const rounded = (tails) => tails.map((tail) => ({ ...tail, weight: tail.weight.toPrecision(10) }));
  expect(rounded(await backgroundTails([view], bins, work, 0))).toEqual(rounded(loaded));
});
