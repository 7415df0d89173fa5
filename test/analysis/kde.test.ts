import { expect, test } from "vitest";
import { kernelEstimator } from "../../src/analysis/bins/kde.ts";
import { poissonVariate } from "../../src/numerics/variates.ts";
import { sum } from "../../src/numerics/vectors.ts";
import { randomStream } from "../../src/runtime/random.ts";

const BINS = 256;
const binsOf = (mean) => Array.from({ length: BINS }, (_, bin) => mean(bin));

function estimateOf(means, seed, hasData = false) {
  const random = randomStream(seed, "kde");
  const counts = means.map((mean) => poissonVariate(random, mean));
  return { counts, estimate: kernelEstimator({ yields: counts, variances: counts }, { hasData })?.(counts) };
}

test("it keeps the total and the tails, and is far closer to the truth than the histogram", () => {
  const means = binsOf((bin) => 200 * Math.exp(-(((bin - 100) / 50) ** 2) / 2));
  const { counts, estimate } = estimateOf(means, 1);
  const misfit = (values) => sum(values.map((value, bin) => (value - means[bin]) ** 2 / means[bin]));
  expect(sum(estimate)).toBeCloseTo(sum(counts), 6);
  expect([estimate[0], estimate[BINS - 1]]).toEqual([counts[0], counts[BINS - 1]]);
  expect(misfit(estimate)).toBeLessThan(misfit(counts) / 4);
});

test("it has no bias at a hard boundary, where a plain kernel loses half, nor in a steep tail", () => {
  const means = binsOf((bin) => 300 * Math.exp(-bin / 50));
  const estimates = Array.from({ length: 60 }, (_, seed) => estimateOf(means, seed).estimate);
  for (const bin of [1, 5, 128, 240]) {
    const values = estimates.map((estimate) => estimate[bin]);
    const mean = sum(values) / values.length;
    const error = Math.sqrt(sum(values.map((value) => (value - mean) ** 2))) / values.length;
    expect(Math.abs(mean - means[bin])).toBeLessThan(3.5 * error);
  }
});

test("a score of few values is not smoothed, nor is a grainy one that data must match", () => {
  const piles = binsOf((bin) => (bin % 40 === 20 ? 1000 : 0));
  const grainy = binsOf((bin) => (bin % 3 === 0 ? 1500 : 1000));
  expect(estimateOf(piles, 1).estimate).toBeUndefined();
  expect(estimateOf(grainy, 1, true).estimate).toBeUndefined();
  expect(estimateOf(grainy, 1).estimate[99] / (3500 / 3)).toBeCloseTo(1, 1);
});
