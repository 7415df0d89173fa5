import { expect, test } from "vitest";
import { poissonInterval } from "../../src/numerics/poisson-interval.ts";

test.each([
  [0, 0, 1.841],
  [1, 0.173, 3.3],
  [10, 6.891, 14.267],
  [1e6, 999_000, 1_001_000],
])("%i events have the interval from %f to %f", (count, low, high) => {
  expect(poissonInterval(count)).toEqual([expect.closeTo(low, 2), expect.closeTo(high, 2)]);
});
