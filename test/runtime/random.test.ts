import { expect, test } from "vitest";
import { Random, randomStream } from "../../src/runtime/random.ts";

test("gives the reference sequence of xoshiro128**", () => {
  const random = new Random(Int32Array.of(1, 2, 3, 4));
  expect(Array.from({ length: 4 }, () => random.uint32())).toEqual([11520, 0, 5927040, 70819200]);
});

test("normals have unit variance, and streams of different purposes are uncorrelated", () => {
  const count = 100_000;
  const [a, b] = [randomStream(1, "toy", 0), randomStream(1, "toy", 1)];
  const pairs = Array.from({ length: count }, () => [a.normal(), b.normal()]);
  const pull = (term, mean, spread) =>
    (pairs.reduce((sum, pair) => sum + term(...pair), 0) / count - mean) / (spread / Math.sqrt(count));
  for (const z of [pull((x) => x, 0, 1), pull((x) => x * x, 1, Math.SQRT2), pull((x, y) => x * y, 0, 1)])
    expect(Math.abs(z)).toBeLessThan(4);
});
