import fc from "fast-check";
import { expect, test } from "vitest";
import { dot, sum } from "../../src/numerics/vectors.ts";
import { cellsOfEvents } from "../../src/ratios/fitting/cells.ts";
import { drawCounts } from "../../src/ratios/fitting/experiments.task.ts";
import { Fitter } from "../../src/ratios/fitting/fitter.ts";
import { halvedTemplates, MOST_HALVINGS } from "../../src/ratios/fitting/halvings.ts";
import { contoursOf, profileOf, testPoint } from "../../src/ratios/fitting/intervals.ts";
import { likelihoodMaker } from "../../src/ratios/fitting/likelihood.ts";
import { predict, tabulate } from "../../src/ratios/fitting/templates.ts";
import { randomStream } from "../../src/runtime/random.ts";

/** Independent components with these probabilities by cell, each known to a relative error. */
function templatesOf(byCell, relativeError = 1e-6) {
  return {
    cellCount: byCell.length,
    componentCount: byCell[0].length,
    probabilities: Float64Array.from(byCell.flat()),
    pairs: Int32Array.from(byCell[0].flatMap((_, component) => [component, component])),
    covariances: Float64Array.from(byCell.flat(), (probability) => (probability * relativeError) ** 2),
  };
}

function likelihoodOf(expressions, free, templates, counts, rate = true) {
  const rule = { kind: "expressions", expressions, names: [...Object.keys(free), "yield"], yields: [] };
  const model = { rule, ranges: Object.values(free), exposure: rate ? 1 : undefined };
  return likelihoodMaker(model)(templates, Float64Array.from(counts));
}

const fitterOf = (...parts) => new Fitter(likelihoodOf(...parts), 8);
const poissonQ = (count, mean) => 2 * (mean - count + count * Math.log(count / mean));
const apart = [
  [1, 0],
  [0, 1],
];

test("a counting experiment has the Poisson likelihood's intervals and p-value", () => {
  const fitter = fitterOf(["s", "10"], { s: [-5, 1000] }, templatesOf([[1, 1]]), [25]);
  expect(fitter.minima[0].point[0]).toBeCloseTo(15, 3);
  const { inner, outer } = profileOf(fitter, 0);
  expect(inner[0].map((s) => poissonQ(25, s + 10))).toEqual([expect.closeTo(1, 4), expect.closeTo(1, 4)]);
  expect(outer[0].map((s) => poissonQ(25, s + 10))).toEqual([expect.closeTo(3.8415, 3), expect.closeTo(3.8415, 3)]);
  // 2 (1 − Φ(√15.8145)), and half of that where the range ends at the tested point.
  expect(Math.exp(testPoint(fitter, [[0, 0]]).logP)).toBeCloseTo(6.9864e-5, 8);
  const bounded = fitterOf(["s", "10"], { s: [0, 1000] }, templatesOf([[1, 1]]), [25]);
  expect(Math.exp(testPoint(bounded, [[0, 0]]).logP)).toBeCloseTo(3.4932e-5, 8);
});

test("without the rate, a fraction has the binomial likelihood", () => {
  const fitter = fitterOf(["7 * c", "7 * (1 - c)"], { c: [0, 1] }, templatesOf(apart), [30, 70], false);
  expect(fitter.minima[0].point[0]).toBeCloseTo(0.3, 4);
  expect(fitter.profile([[0, 0.4]])).toBeCloseTo(2 * (30 * Math.log(0.3 / 0.4) + 70 * Math.log(0.7 / 0.6)), 4);
});

test("the simulation's error widens an interval in quadrature", () => {
  const fitter = fitterOf(["s"], { s: [0, 2e6] }, templatesOf([[1]], 0.002), [1e6]);
  const [[low, high]] = profileOf(fitter, 0).inner;
  expect((high - low) / 2 / Math.hypot(1000, 2000)).toBeCloseTo(1, 3);
});

test("both solutions of a quadratic rate are found, however narrow", () => {
  const fitter = fitterOf(["1e6 * (1 + (c - 0.3)**2)"], { c: [-10, 10] }, templatesOf([[1]]), [2e6]);
  const centres = profileOf(fitter, 0).inner.map(([low, high]) => (low + high) / 2);
  expect(centres).toEqual([expect.closeTo(-0.7, 4), expect.closeTo(1.3, 4)]);
});

test("two correlated parameters have the Gaussian profiles and contours", () => {
  // The counts measure a + b and b to ±1000, so a is known to ±1414 and the covariance has determinant 1000⁴.
  const fitter = fitterOf(["a + b", "b"], { a: [-1e5, 1e5], b: [5e5, 2e6] }, templatesOf(apart), [1e6, 1e6]);
  const profiles = [0, 1].map((parameter) => profileOf(fitter, parameter));
  expect(profiles[0].inner[0][1] / 1414.2).toBeCloseTo(1, 2);
  const { inner, outer } = contoursOf(fitter, [0, 1], profiles);
  const area = ({ x, y }) => Math.abs(sum(x.map((_, at) => x[at] * y[at + 1] - x[at + 1] * y[at] || 0))) / 2e6;
  expect(area(inner) / (Math.PI * 2.2957)).toBeCloseTo(1, 2);
  expect(area(outer) / (Math.PI * 5.9915)).toBeCloseTo(1, 2);
});

test("the gradient is that of the value, also for empty, negative and negatively predicted cells", () => {
  const probability = fc.integer({ min: 1, max: 100 }).map((percent) => percent / 100);
  const cell = fc.tuple(probability, probability, fc.integer({ min: -2, max: 6 }));
  const property = fc.property(fc.array(cell, { minLength: 1 }), probability, (cells, c) => {
    const templates = templatesOf(
      cells.map((own) => own.slice(0, 2)),
      0.3,
    );
    const likelihood = likelihoodOf(
      ["9 * c**2 + 1", "2 - 7 * c"],
      { c: [-1, 2] },
      templates,
      cells.map((own) => own[2]),
    );
    const gradient = new Float64Array(1);
    expect(likelihood.value([c], gradient)).toBeLessThan(Infinity);
    const slope = (likelihood.value([c + 1e-7]) - likelihood.value([c - 1e-7])) / 2e-7;
    expect(Math.abs(gradient[0] - slope)).toBeLessThan(1e-4 * (1 + Math.abs(slope)));
  });
  fc.assert(property, { seed: 1 });
});

test("the noise of components that share their events cancels with their weights", () => {
  const weights = Float64Array.of(0.1, 0.2, 0.3, 0.4);
  const pool = (...components) => ({ members: components.map((component) => ({ component, weights })) });
  const cells = Int16Array.of(0, 0, 1, 1);
  const shared = predict(tabulate([pool(0, 1)], [cells], 2), [11, -10]);
  const independent = predict(tabulate([pool(0), pool(1)], [cells, cells], 2), [11, -10]);
  expect(shared.expected[0]).toBeCloseTo(0.3, 12);
  expect(independent.variances[0] / shared.variances[0]).toBeCloseTo(11 ** 2 + 10 ** 2, 8);
});

test("experiments of a fixed size are multinomial", () => {
  const experiments = { model: {}, sources: [{ expected: Float64Array.of(6, 0, 14) }], seed: 1 };
  const draws = Array.from({ length: 4000 }, (_, index) => drawCounts(experiments, index));
  expect(draws.every((counts) => sum(counts) === 20 && counts[1] === 0)).toBe(true);
  const variance = sum(draws.map(([first]) => (first - 6) ** 2)) / draws.length;
  expect(Math.abs(variance / 4.2 - 1)).toBeLessThan(4 * Math.sqrt(2 / draws.length));
});

test("halves share out every event, and one halving says nothing of another", () => {
  const random = randomStream(1, "halvings");
  const count = 20_000;
  const ids = Uint32Array.from({ length: count }, () => random.uint32());
  const cells = Int16Array.from(ids, () => random.uint32() % 256);
  const pools = [{ ids, members: [{ component: 0, weights: new Float64Array(count).fill(1 / count) }] }];
  const whole = tabulate(pools, [cells], 256).probabilities;
  const gaps = halvedTemplates(pools, [cells], 256, MOST_HALVINGS).map(([first, second]) => {
    const gap = first.probabilities.map((own, cell) => own - second.probabilities[cell]);
    // The whole lies between its halves, at one share of the way in every cell.
    const offsets = whole.map((own, cell) => own - second.probabilities[cell]);
    const share = dot(offsets, gap) / dot(gap, gap);
    expect(Math.abs(share - 0.5)).toBeLessThan(5 * Math.sqrt(0.25 / count));
    expect(Math.max(...offsets.map((offset, cell) => Math.abs(offset - share * gap[cell])))).toBeLessThan(1e-12);
    return gap.map((own, cell) => own / Math.sqrt((4 * whole[cell]) / count));
  });
  // Each product is a mean over 256 cells, and so has an error of about 1/16, or √2/16 for a square.
  for (const [row, gap] of gaps.entries()) {
    for (const [column, other] of gaps.entries())
      expect(Math.abs(dot(gap, other) / 256 - Number(row === column))).toBeLessThan(0.4);
  }
});

test("an event's cell is the one that the planes lead it to", () => {
  const random = randomStream(1, "cells");
  const shares = Float32Array.from({ length: 2 * 40_000 }, () => random.uniform());
  const planes = [Float64Array.of(1, -1), Float64Array.of(1, -2), Float64Array.of(3, -1)];
  const cells = cellsOfEvents({ count: 4, planes, children: [2, 1, ~2, ~3, ~0, ~1] }, shares, 2);
  const ratioOf = (event) => shares[2 * event] / shares[2 * event + 1];
  expect(cells).toEqual(cells.map((_, event) => [1 / 3, 1, 2].filter((edge) => ratioOf(event) > edge).length));
});
