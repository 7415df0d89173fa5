import { expect, test } from "vitest";
import { crossFit, scoreEvents } from "../../src/learning/crossfit.ts";
import { sum } from "../../src/numerics/vectors.ts";
import { randomStream } from "../../src/runtime/random.ts";
import { sharedArray } from "../../src/runtime/shared-array.ts";
import { Threads } from "../../src/runtime/threads.ts";

const work = { seed: 1, threads: new Threads(1), progress() {} };

/** Unit Gaussians in five dimensions, the first of which has this mean. */
function events(count, mean, name) {
  const random = randomStream(1, name);
  const filled = (Type, value) => {
    const array = sharedArray(Type, count);
    array.set(array.map(value));
    return array;
  };
  return {
    values: [mean, 0, 0, 0, 0].map((centre) => filled(Float32Array, () => centre + random.normal())),
    weights: filled(Float32Array, () => 1),
    ids: filled(Uint32Array, () => random.uint32()),
  };
}

const signal = events(1000, 1, "signal");
const classes = { signal: [signal], background: [events(1000, 0, "background")] };

test.each(["trees", "network", "auto"])(
  "an ensemble of %s is nearer the true logit than one training",
  async (method) => {
    const errorOf = async (ensemble) => {
      const logits = await scoreEvents(await crossFit(classes, { method, ensemble }, work), signal, work);
      return sum(logits.map((logit, event) => (logit - (signal.values[0][event] - 0.5)) ** 2)) / logits.length;
    };
    const [one, five] = [await errorOf(1), await errorOf(5)];
    expect(five).toBeLessThan(one);
  },
);

test("every member holds an event out", async () => {
  const alike = { signal: [events(1000, 0, "twin")], background: classes.background };
  const settings = { method: "trees", depth: 10, trees: 30, earlyStopping: false, ensemble: 3 };
  const fitted = await crossFit(alike, settings, work);
  const [first, second] = [
    await scoreEvents(fitted, alike.signal[0], work),
    await scoreEvents(fitted, alike.background[0], work),
  ];
  const error = Math.sqrt(sum([...first, ...second].map((logit) => logit ** 2)));
  expect(Math.abs(sum(first) - sum(second))).toBeLessThan(4 * error);
});
