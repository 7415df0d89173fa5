import fc from "fast-check";
import { expect, test } from "vitest";
import { hasSeen } from "../../../src/learning/outside/seen-events.ts";
import { randomStream } from "../../../src/runtime/random.ts";

/** Five features on a lattice of this step, as in a file of reduced precision. */
const draw = (random, count, step) =>
  Array.from({ length: 5 }, () =>
    Float32Array.from({ length: count }, () => step * Math.round(random.normal() / step)),
  );
const modelOf = (columns) => ({
  trainingValues: columns.map((column) => Float32Array.from(new Set(column.subarray(0, 200))).sort()),
});

test("independent events are never taken for training events, however coarse their values", () => {
  const sizes = [fc.nat(), fc.integer({ min: 0, max: 24 }), fc.integer({ min: 1, max: 5000 })];
  const property = fc.property(...sizes, (seed, bits, count) => {
    const random = randomStream(seed, "events");
    return !hasSeen(modelOf(draw(random, 200, 2 ** -bits)), { values: draw(random, count, 2 ** -bits) });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a sample that holds a tenth of the training events is found", () => {
  const random = randomStream(1, "events");
  const [training, values] = [draw(random, 200, 2 ** -30), draw(random, 50_000, 2 ** -30)];
  for (const [feature, column] of values.entries()) column.set(training[feature].subarray(0, 20));
  expect(hasSeen(modelOf(training), { values })).toBe(true);
});

test("coarse features do not hide the training events that a precise one shows", () => {
  const random = randomStream(1, "events");
  const values = [
    draw(random, 50_000, 2 ** -30)[0],
    ...draw(random, 50_000, 2 ** -9),
    ...draw(random, 50_000, 2 ** -13),
  ];
  expect(hasSeen(modelOf(values), { values })).toBe(true);
});
