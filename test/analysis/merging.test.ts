import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { efficientGrid, logitGrid, scoreGrid } from "../../src/analysis/bins/grid.ts";
import { mergeBins, pooledVariance, relativeErrors } from "../../src/analysis/bins/merging.ts";
import { regroup } from "../../src/analysis/bins/sums.ts";
import { buildRegion, kernelEstimated } from "../../src/analysis/templates/merged-region.ts";
import { sum } from "../../src/numerics/vectors.ts";
import { asimovExclusion } from "../statistics/models.ts";
import { gaussianBins } from "./gaussians.ts";

/** One-dimensional integrals, by the number of dimensions. */
const OPTIMUM = { 2: 3.162, 10: 9.115 };

const exclusionOf = (fine) => asimovExclusion(buildRegion("l", fine).model, 1);
const meanOver = (seeds, value) => sum(Array.from({ length: seeds }, (_, seed) => value(seed))) / seeds;

describe.each([2, 10])("Gaussians in %i dimensions", (dim) => {
  test("adaptive bins and the kernel estimate keep the optimal significance", () => {
    expect(exclusionOf(gaussianBins({ dim, events: 500_000 })) / OPTIMUM[dim]).toBeCloseTo(1, 1.6);
    const fine = gaussianBins({ dim, events: 500_000, bins: 256 });
    expect(exclusionOf(kernelEstimated(fine)) / OPTIMUM[dim]).toBeCloseTo(1, 1.6);
  });

  test.each(["equal", "log-normal", "negative"])("2,000 events of %s weights invent no sensitivity", (weights) => {
    const scarce = (seed, bins) => gaussianBins({ dim, events: 2000, seed, weights, bins });
    for (const significance of [
      (seed) => exclusionOf(scarce(seed, 64)),
      (seed) => exclusionOf(kernelEstimated(scarce(seed, 256))),
    ]) {
      const share = meanOver(20, significance) / OPTIMUM[dim];
      expect(share).toBeGreaterThan(0.7);
      expect(share).toBeLessThan(1.05);
    }
  });
});

test("ten equal bins give the integral over those bins", () => {
  expect(exclusionOf(gaussianBins({ dim: 10, events: 500_000, grid: scoreGrid(10) })) / 7.116).toBeCloseTo(1, 1.6);
});

test("outliers and infinite logits do not stretch the grid", () => {
  const ramp = (from, to) => Array.from({ length: 5000 }, (_, i) => from + ((to - from) * i) / 5000);
  const wild = [1e6, Infinity, -1e6, -Infinity];
  const [signal, background] = [ramp(-1, 3), ramp(-3, 1)].map((logits) => [Float64Array.from([...logits, ...wild])]);
  const { edges } = logitGrid({ signal, background }, 64);
  expect(edges[0]).toBeCloseTo(-1, 1);
  expect(edges[64]).toBeCloseTo(1, 1);
});

test.each([
  ["one score", [0, 0]],
  ["perfect separation", [Infinity, -Infinity]],
  ["two piles", [5, -5]],
])("%s gives a grid of rising edges", (_, values) => {
  const [signal, background] = values.map((value) => [new Float64Array(100).fill(value)]);
  const { edges } = logitGrid({ signal, background }, 64);
  expect(edges.every((edge, i) => Number.isFinite(edge) && (i === 0 || edge > edges[i - 1]))).toBe(true);
});

const sumsOf = (bins, scale = 1) => ({
  yields: bins.map((weights) => sum(weights) * scale),
  variances: bins.map((weights) => sum(weights.map((weight) => (weight * scale) ** 2))),
});

test("equal weights merge into bins of ten events, from the signal's end", () => {
  const sums = sumsOf([3, 40, 9, 1, 0, 4, 6].map((count) => new Array(count).fill(0.1)));
  expect(mergeBins(sums, [])).toEqual([0, 2, 5, 7]);
  expect(relativeErrors(sums, [0, 2, 5, 7]).map((error) => Math.round(error ** -2))).toEqual([43, 10, 10]);
});

test("a bin's variance follows its neighbours' weights, unless its own are far heavier", () => {
  const many = new Array(500).fill(2);
  expect(pooledVariance(sumsOf([many, [1, 1, 1], many]), 1, 2)).toBeCloseTo(6);
  expect(pooledVariance(sumsOf([many, [100], many]), 1, 2)).toBeCloseTo(5000);
});

test("merged bins are positive and sound, whatever the scale of the weights", () => {
  const weights = fc.array(fc.constantFrom(1, 1, 1, 3, 0.5, -1), { maxLength: 60, size: "max" });
  const property = fc.property(
    fc.array(weights, { minLength: 1, maxLength: 30 }),
    fc.integer({ min: -60, max: 60 }),
    (bins, power) => {
      const sums = sumsOf(bins);
      const signal = bins.map((bin) => bin.length - 20);
      const borders = mergeBins(sums, [signal]);
      expect(mergeBins(sumsOf(bins, 2 ** power), [signal])).toEqual(borders);
      if (borders.length === 2) return;
      expect(Math.min(...regroup(sums.yields, borders))).toBeGreaterThan(0);
      expect(Math.min(...regroup(signal, borders))).toBeGreaterThanOrEqual(0);
      expect(Math.max(...relativeErrors(sums, borders))).toBeLessThan(1.0001 / Math.sqrt(10));
    },
  );
  fc.assert(property, { seed: 1 });
});

test("a background of too few events, or of a negative yield, is refused by name", () => {
  expect(() => buildRegion("l", gaussianBins({ dim: 2, events: 6 }))).toThrow(/"b" has 6 effective/);
  const fine = gaussianBins({ dim: 2, events: 100 });
  fine.background[0].nominal.yields[0] = -1e6;
  expect(() => buildRegion("l", fine)).toThrow(/"b" has a negative total/);
});

test("a well simulated background gives the efficient score fine bins, even beside a small signal sample", () => {
  const spread = (count) => [Float32Array.from({ length: count }, (_, at) => at / count)];
  const binsFor = (signal, background) =>
    efficientGrid({ signal: spread(signal), background: spread(background) }).edges.length - 1;
  expect(binsFor(10_000, 80_000)).toBe(binsFor(80_000, 80_000));
  expect(binsFor(80_000, 10_000)).toBeLessThan(binsFor(10_000, 80_000));
  expect(binsFor(500, 80_000)).toBeLessThan(binsFor(10_000, 80_000));
});
