import fc from "fast-check";
import { expect, test } from "vitest";
import { simplexWeights } from "../../src/numerics/simplex-weights.ts";
import { sum } from "../../src/numerics/vectors.ts";

test("on a line, the two neighbours share the weight", () => {
  const weights = simplexWeights([[1], [0], [0.6], [0.2]], [0.3]).toSorted((a, b) => a.index - b.index);
  expect(weights).toEqual([
    { index: 2, weight: expect.closeTo(0.25, 9) },
    { index: 3, weight: expect.closeTo(0.75, 9) },
  ]);
});

test("a corner of the bounding box, or a step off a line, is outside", () => {
  expect(
    simplexWeights(
      [
        [0, 0],
        [1, 0],
        [0, 1],
      ],
      [0.6, 0.6],
    ),
  ).toBeUndefined();
  expect(
    simplexWeights(
      [
        [0, 0],
        [1, 1],
      ],
      [0.5, 0.501],
    ),
  ).toBeUndefined();
  expect(
    simplexWeights(
      [
        [0, 0],
        [1, 1],
      ],
      [0.5, 0.5],
    ),
  ).toHaveLength(2);
});

test("any mean of the points is reproduced, each point by itself, and nothing beyond them", () => {
  const point = (axes) =>
    fc.array(
      fc.integer({ min: 0, max: 7 }).map((step) => step / 7),
      { minLength: axes, maxLength: axes },
    );
  const grids = fc
    .integer({ min: 1, max: 4 })
    .chain((axes) => fc.uniqueArray(point(axes), { minLength: 2, maxLength: 40, selector: String }));
  const property = fc.property(grids, fc.integer({ min: 1, max: 6 }), (points, count) => {
    const some = points.slice(0, count);
    const target = points[0].map((_, axis) => sum(some.map((one) => one[axis])) / some.length);
    const weights = simplexWeights(points, target);
    expect(weights.every(({ weight }) => weight > 0)).toBe(true);
    expect(sum(weights.map(({ weight }) => weight))).toBeCloseTo(1, 7);
    for (const [axis, value] of target.entries()) {
      expect(sum(weights.map(({ index, weight }) => weight * points[index][axis]))).toBeCloseTo(value, 7);
    }
    expect(simplexWeights(points, points[1])).toEqual([{ index: 1, weight: expect.closeTo(1, 7) }]);
    expect(simplexWeights(points, target.with(0, Math.max(...points.map(([x]) => x)) + 1e-5))).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
