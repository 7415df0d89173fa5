import fc from "fast-check";
import { expect, test } from "vitest";
import { batches } from "../../../src/learning/network/batches.ts";
import { eventPoolsOf } from "../../../src/learning/network/sampling.ts";
import { randomStream } from "../../../src/runtime/random.ts";

test("batches hold only training events, and give each part of them its share of the weight", () => {
  const property = fc.property(
    fc.integer({ min: 500, max: 80_000 }),
    fc.integer({ min: 0, max: 2 }),
    (count, spread) => {
      const random = randomStream(1, count);
      const each = (type, make) => type.from({ length: count }, (_, event) => make(event));
      const data = {
        features: [],
        labels: each(Uint8Array, (event) => +(event < count / 5)),
        weights: each(Float32Array, () => Math.exp(spread * random.normal())),
        folds: each(Uint8Array, () => random.uint32() % 4),
        validation: each(Uint8Array, () => +(random.uniform() < 0.15)),
        foldCount: 4,
      };
      const trains = (event) => data.folds[event] !== 0 && !data.validation[event];
      const [wanted, seen] = [new Float64Array(7), new Float64Array(7)];
      const partOf = (event) => Math.floor((7 * event) / count);
      data.weights.forEach((weight, event) => {
        if (trains(event)) wanted[partOf(event)] += weight;
      });
      const stream = batches(eventPoolsOf(data, 0).training, 128, random);
      let strays = 0;
      for (let step = 0; step < 4000; step++) {
        const { events, labels, weights } = stream.next().value;
        events.forEach((event, at) => {
          strays += +(!trains(event) || labels[at] !== data.labels[event]);
          seen[partOf(event)] += weights[at];
        });
      }
      expect(strays).toBe(0);
      const shares = (sums) => sums.map((sum) => sum / sums.reduce((a, b) => a + b));
      for (const [part, share] of shares(seen).entries()) expect(share).toBeCloseTo(shares(wanted)[part], 2);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 6 });
});
