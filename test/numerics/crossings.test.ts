import fc from "fast-check";
import { expect, test } from "vitest";
import { rangesBelowZero, zeroCrossings } from "../../src/numerics/crossings.ts";

test("crossings are exact for lines in x and in ln x, and never extrapolated or bridged", () => {
  expect(zeroCrossings([1, 2, 4], [-2.3, -1.3, 0.7])[0]).toBeCloseTo(3.3, 12);
  expect(zeroCrossings([1, 10, 100], [30, 3, 0.3].map(Math.log), true)[0]).toBeCloseTo(30, 10);
  expect(zeroCrossings([1, 2, 3], [-3, -2, -1])).toEqual([]);
  expect(zeroCrossings([1, 2, 3], [-1, Number.NaN, 1])).toEqual([]);
  expect(zeroCrossings([1, 2, 3, 4], [-1, 0, 1, -1])).toEqual([2, 3.5]);
});

test.each([
  ["from the start", [-1, -1, 1, 1, 1], [[null, 2.5]]],
  ["to the end", [1, 1, 1, -1, -1], [[3.5, null]]],
  ["a window", [1, -1, -1, -3, 1], [[1.5, 4.75]]],
  [
    "two windows",
    [1, -1, 1, -1, 1],
    [
      [1.5, 2.5],
      [3.5, 4.5],
    ],
  ],
  ["everywhere", [-1, -1, -1, -1, -1], [[null, null]]],
  ["nowhere", [1, 1, 1, 1, 1], []],
  [
    "on both sides of a gap",
    [-1, -1, Number.NaN, -1, 1],
    [
      [null, 2],
      [4, 4.5],
    ],
  ],
  ["up to an infinite value", [-1, -1, Infinity, 1, 1], [[null, 2]]],
])("a curve below zero %s", (_, values, ranges) => {
  expect(rangesBelowZero([1, 2, 3, 4, 5], values)).toEqual(ranges);
});

test("the ranges hold exactly the points that are not above zero", () => {
  const property = fc.property(fc.array(fc.constantFrom(-2, -1, 0, 1, 3, Number.NaN), { minLength: 1 }), (values) => {
    const ranges = rangesBelowZero([...values.keys()], values);
    const isInside = (x) => ranges.some(([from, to]) => x >= (from ?? x) && x <= (to ?? x));
    expect([...values.keys()].map(isInside)).toEqual(values.map((value) => value <= 0));
  });
  fc.assert(property, { seed: 1 });
});
