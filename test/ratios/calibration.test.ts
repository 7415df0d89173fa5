import { expect, test } from "vitest";
import { calibrate, calibrated } from "../../src/ratios/calibration.ts";
import { randomStream } from "../../src/runtime/random.ts";

/** Unit Gaussians at ±1/2 have ln r = x. */
function scores(mean, count, distort, weight = () => 1) {
  const random = randomStream(1, mean);
  const values = Float32Array.from({ length: count }, () => distort(mean + random.normal()));
  return [{ values, weights: Float64Array.from(values, () => weight(random)) }];
}

test.each([
  ["unit weights", () => 1],
  ["tiny weights, a fifth of them negative", (random) => (random.uniform() < 0.2 ? -1e-12 : 1e-12)],
])("a distorted score is mapped back to ln r, with %s", (_, weight) => {
  const distort = (x) => 2 + (x < 0 ? 0.7 : 1.5) * x;
  const calibration = calibrate(scores(0.5, 1e5, distort, weight), scores(-0.5, 1e5, distort, weight));
  const truth = [-2, -1, 0.5, 1, 2];
  const mapped = calibrated(calibration, Float32Array.from(truth, distort));
  for (const [at, x] of truth.entries()) expect(Math.abs(mapped[at] - x)).toBeLessThan(0.1);
});

test("classes that do not overlap, and infinite scores, give a finite rising map", () => {
  const calibration = calibrate(scores(20, 50, Number), scores(-20, 50, Number));
  const mapped = [...calibrated(calibration, Float32Array.of(-Infinity, -20, 0, 20, Infinity))];
  expect(mapped.every(Number.isFinite)).toBe(true);
  expect(mapped).toEqual(mapped.toSorted((a, b) => a - b));
  expect(mapped[3] - mapped[1]).toBeGreaterThan(10);
});

test("a constant score says nothing", () => {
  const calibration = calibrate(
    scores(1, 100, () => 3),
    scores(-1, 100, () => 3),
  );
  expect(calibrated(calibration, Float32Array.of(3))[0]).toBeCloseTo(0, 4);
});
