import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sum } from "../../../src/numerics/vectors.ts";
import { mergeCells, pooledVariance, relativeErrors } from "../../../src/statistics/densities/cells.ts";
import { logitGrid, scoreGrid } from "../../../src/statistics/densities/grid.ts";
import { regroup } from "../../../src/statistics/densities/tally.ts";
import { buildRegion, kernelEstimated } from "../../../src/statistics/densities/templates.ts";
import { asimovExclusion } from "../models.ts";
import { gaussianTallies } from "./gaussians.ts";

/** One-dimensional integrals, by the number of dimensions. */
const OPTIMUM = { 2: 3.162, 10: 9.115 };

const exclusionOf = (tallies) => asimovExclusion(buildRegion("l", tallies).model, 1);
const meanOver = (seeds, value) => sum(Array.from({ length: seeds }, (_, seed) => value(seed))) / seeds;

describe.each([2, 10])("Gaussians in %i dimensions", (dim) => {
  test("adaptive cells and the kernel estimate keep the optimal significance", () => {
    expect(exclusionOf(gaussianTallies({ dim, events: 500_000 })) / OPTIMUM[dim]).toBeCloseTo(1, 1.6);
    const fine = gaussianTallies({ dim, events: 500_000, cells: 256 });
    expect(exclusionOf(kernelEstimated(fine)) / OPTIMUM[dim]).toBeCloseTo(1, 1.6);
  });

  test.each(["equal", "log-normal", "negative"])("2,000 events of %s weights invent no sensitivity", (weights) => {
    const scarce = (seed, cells) => gaussianTallies({ dim, events: 2000, seed, weights, cells });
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
  expect(exclusionOf(gaussianTallies({ dim: 10, events: 500_000, grid: scoreGrid(10) })) / 7.116).toBeCloseTo(1, 1.6);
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

const tallyOf = (cells, scale = 1) => ({
  yields: cells.map((weights) => sum(weights) * scale),
  variances: cells.map((weights) => sum(weights.map((weight) => (weight * scale) ** 2))),
});

test("equal weights merge into cells of ten events, from the signal's end", () => {
  const tally = tallyOf([3, 40, 9, 1, 0, 4, 6].map((count) => new Array(count).fill(0.1)));
  expect(mergeCells(tally, [])).toEqual([0, 2, 5, 7]);
  expect(relativeErrors(tally, [0, 2, 5, 7]).map((error) => Math.round(error ** -2))).toEqual([43, 10, 10]);
});

test("a cell's variance follows its neighbours' weights, unless its own are far heavier", () => {
  const many = new Array(500).fill(2);
  expect(pooledVariance(tallyOf([many, [1, 1, 1], many]), 1, 2)).toBeCloseTo(6);
  expect(pooledVariance(tallyOf([many, [100], many]), 1, 2)).toBeCloseTo(5000);
});

test("merged cells are positive and sound, whatever the scale of the weights", () => {
  const weights = fc.array(fc.constantFrom(1, 1, 1, 3, 0.5, -1), { maxLength: 60, size: "max" });
  const property = fc.property(
    fc.array(weights, { minLength: 1, maxLength: 30 }),
    fc.integer({ min: -60, max: 60 }),
    (cells, power) => {
      const tally = tallyOf(cells);
      const signal = cells.map((cell) => cell.length - 20);
      const borders = mergeCells(tally, [signal]);
      expect(mergeCells(tallyOf(cells, 2 ** power), [signal])).toEqual(borders);
      if (borders.length === 2) return;
      expect(Math.min(...regroup(tally.yields, borders))).toBeGreaterThan(0);
      expect(Math.min(...regroup(signal, borders))).toBeGreaterThanOrEqual(0);
      expect(Math.max(...relativeErrors(tally, borders))).toBeLessThan(1.0001 / Math.sqrt(10));
    },
  );
  fc.assert(property, { seed: 1 });
});

test("a background of too few events, or of a negative yield, is refused by name", () => {
  expect(() => buildRegion("l", gaussianTallies({ dim: 2, events: 6 }))).toThrow(/"b" has 6 effective/);
  const tallies = gaussianTallies({ dim: 2, events: 100 });
  tallies.background[0].nominal.yields[0] = -1e6;
  expect(() => buildRegion("l", tallies)).toThrow(/"b" has a negative total/);
});
