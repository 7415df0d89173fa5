import fc from "fast-check";
import { expect, test } from "vitest";
import { Frame, planFrame } from "../../../src/learning/network/frame.ts";
import { MemoryLayout } from "../../../src/runtime/kernels.ts";
import { randomStream } from "../../../src/runtime/random.ts";

/** The frame of a layer whose matrix starts 8 floats into the parameters. */
function frameOf(rows, columns, widest) {
  const layout = new MemoryLayout();
  const plan = planFrame(layout, { weights: 32, rows, columns }, widest);
  return new Frame(layout.allocate("The test"), plan);
}

const lengthOf = (values) => Math.hypot(...values);

test("turning keeps lengths, leaves padding and other layers alone, and is undone by turning back", () => {
  const size = (multiple) => fc.integer({ min: 1, max: 5 }).map((count) => count * multiple);
  const property = fc.property(
    size(4),
    size(8),
    size(8),
    fc.integer({ min: -8, max: 8 }),
    (rows, columns, widest, power) => {
      const random = randomStream(1, rows, columns, widest);
      const end = 8 + (rows + 1) * columns;
      const isPadding = (at) => at >= 8 && at < end && (at - 8) % columns === columns - 1;
      const draw = () =>
        Float32Array.from({ length: end + 8 }, (_, at) => (isPadding(at) ? 0 : 10 ** power * random.normal()));
      const frame = frameOf(rows, columns, widest);
      frame.follow(new Float32Array(end + 8));
      for (let step = 0; step < 10; step++) frame.follow(draw());
      const given = draw();
      const turned = given.slice();
      frame.turn(turned, "along");
      expect(lengthOf(turned) / lengthOf(given)).toBeCloseTo(1, 3);
      const isUntouched = (_, at) => at < 8 || at >= end || isPadding(at);
      expect(turned.filter(isUntouched)).toEqual(given.filter(isUntouched));
      frame.turn(turned, "back");
      expect(lengthOf(turned.map((value, at) => value - given[at]))).toBeLessThan(2e-3 * lengthOf(given));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("gradients that keep to one direction come to lie along one coordinate", () => {
  const random = randomStream(1, "direction");
  const [left, right] = [13, 16].map((length) => Array.from({ length }, () => random.normal()));
  const gradient = Float32Array.of(...new Array(8).fill(0), ...left.flatMap((a) => right.map((b) => a * b)));
  const frame = frameOf(12, 16, 64);
  for (let step = 0; step < 3; step++) frame.follow(gradient);
  frame.turn(gradient, "along");
  expect(Math.abs(gradient[8])).toBeCloseTo(lengthOf(left) * lengthOf(right), 3);
});
