import fc from "fast-check";
import { expect, test } from "vitest";
import { holdsCopies, recordTraining } from "../../src/learning/classifier/training-record.ts";
import { randomStream } from "../../src/runtime/random.ts";

/** Gaussian features, rounded to multiples of `step` if one is given. Each `name` has its own events and ids. */
function draw(name, { count, features, mean = 0, width = 1, step }) {
  const random = randomStream(1, name);
  const value = () => mean + width * random.normal();
  const rounded = () => (step ? step * Math.round(value() / step) : value());
  return {
    values: Array.from({ length: features }, () => Float64Array.from({ length: count }, rounded)),
    ids: Uint32Array.from({ length: count }, () => random.uint32()),
  };
}

const copyOf = ({ values, ids }, { write = (value) => value, every = 1 } = {}) => ({
  values: values.map((column) => column.filter((_, event) => event % every === 0).map(write)),
  ids: ids.filter((_, event) => event % every === 0).map((id) => id + 1),
});

test.each([1, 2, 4, 12])(
  "a copy of training events with %i features is known, and the events themselves pass",
  (features) => {
    const trained = draw("trained", { count: 30_000, features });
    const record = recordTraining([trained, draw("other class", { count: 10_000, features, mean: 1 })]);
    expect(holdsCopies(record, trained)).toBe(false);
    expect(holdsCopies(record, copyOf(trained))).toBe(true);
    expect(holdsCopies(record, copyOf(trained, { write: Math.fround }))).toBe(true);
    expect(holdsCopies(record, copyOf(trained, { every: 50 }))).toBe(true);
    if (features > 2)
      expect(holdsCopies(record, copyOf(trained, { write: (value) => +value.toPrecision(6) }))).toBe(true);
  },
);

test("independent events are not taken for copies, however coarse or differently spread their features are", () => {
  const sample = fc.record({
    count: fc.constantFrom(30, 500, 8000),
    mean: fc.constantFrom(0, 1, 3),
    width: fc.constantFrom(0.03, 1, 5),
  });
  const columns = fc.record({
    features: fc.integer({ min: 1, max: 7 }),
    step: fc.constantFrom(undefined, 1, 0.1, 0.01, 1e-3, 1e-4),
  });
  const property = fc.property(columns, sample, sample, fc.nat(), (shared, first, second, name) => {
    const record = recordTraining([draw(`first ${name}`, { ...shared, ...first })]);
    return !holdsCopies(record, draw(`second ${name}`, { ...shared, ...second }));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
