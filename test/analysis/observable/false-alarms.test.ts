// With a right model, the test of the features must seldom fail, whatever the features and however scarce the simulation.
// Each experiment has new data and a new simulation. MLL_CALIBRATION_FACTOR multiplies their number, and prints the rates.
import { expect, test } from "vitest";
import { testSums } from "../../../src/analysis/observable/feature-test.ts";
import { functionValues, smoothFunctionsOf } from "../../../src/analysis/observable/smooth-functions.ts";
import { poissonVariate } from "../../../src/numerics/variates.ts";
import { dot, sum } from "../../../src/numerics/vectors.ts";
import { randomStream } from "../../../src/runtime/random.ts";
import { Measurement } from "../../../src/statistics/fit/measurement.ts";
import { FACTOR, mean, report } from "./experiments.ts";

const EXPERIMENTS = 25 * FACTOR;

const normal = (centre) => (random) => centre + random.normal();
const normals = (count, centre = 0) => new Array(count).fill(normal(centre));
const flag = (chance) => (random) => Number(random.uniform() < chance);
const usual = (features, keys) => ({ features, total: 2000, events: 4000, ...keys });

/** The backgrounds of each case. `weight` has a mean of 1. */
const CASES = {
  "plain features": [usual(normals(4))],
  "missing values": [usual([...normals(3), (random) => (random.uniform() < 0.4 ? NaN : random.normal())])],
  "a rare flag": [usual([...normals(4), flag(0.001)])],
  "a count whose highest value is rare": [usual([...normals(3), (random) => flag(0.3)(random) + flag(0.002)(random)])],
  "a feature that is seldom present": [
    usual([...normals(3), (random) => (flag(0.005)(random) ? random.normal() : NaN)]),
  ],
  "a rare flag at low counts": [usual([...normals(2), flag(0.01)], { total: 100 })],
  "low counts": [usual(normals(3), { total: 40 })],
  "a scarce simulation": [usual(normals(8), { events: 200 })],
  "a heavy background apart from the rest": [usual(normals(5)), { features: normals(5, -2), total: 600, events: 30 }],
  "widely spread weights": [
    usual(normals(5), { events: 1000, weight: (random) => Math.exp(1.5 * random.normal() - 1.125) }),
  ],
  "negative weights": [usual(normals(5), { events: 1000, weight: (random) => (flag(0.25)(random) ? -2 : 2) })],
};

function drawn(count, draw) {
  const values = new Float32Array(count);
  for (let at = 0; at < count; at++) values[at] = draw(at);
  return values;
}

const columnsOf = (features, count, random) => features.map((one) => drawn(count, () => one(random)));

/** The p-value of data that are drawn from `truth`, for a simulation of `backgrounds` and a signal that is absent. */
function pValue(backgrounds, truth, random) {
  const parts = truth.map(({ features, total }) => columnsOf(features, poissonVariate(random, total), random));
  const features = parts[0].map((_, at) => Float32Array.from(parts.flatMap((part) => [...part[at]])));
  const functions = smoothFunctionsOf({ features, shares: [] }, features[0].length);
  const signal = { features: backgrounds[0].features.with(0, normal(2)), total: 10, events: 500 };
  const processes = [signal, ...backgrounds];
  const sketches = processes.map(({ features, total, events, weight = () => 1 }, at) => {
    const count = poissonVariate(random, events);
    return {
      processes: [at],
      values: functionValues(functions, { features: columnsOf(features, count, random), shares: [] }),
      weights: [drawn(count, () => (weight(random) * total) / events)],
      chances: new Array(count).fill(1),
    };
  });
  const sums = {
    functions,
    observed: Float64Array.from(functionValues(functions, { features, shares: [] }), sum),
    processes: sketches.map(({ values, weights }) => ({
      nominal: Float64Array.from(values, (column) => dot(column, weights[0])),
      variations: [],
    })),
    sketches,
  };
  const templates = sums.processes.map(({ nominal }, at) => ({
    name: `process_${at}`,
    yields: [nominal[0]],
    modifiers: at === 0 ? [{ name: "mu", type: "normfactor" }] : [],
  }));
  const measurement = new Measurement({ pois: ["mu"], channels: [{ name: "channel", templates }] });
  const factors = processes.map((_, at) => processes.map((_, other) => Number(at === other)));
  const events = { features: features.map((_, at) => `x${at + 1}`) };
  return testSums({ measurement, x: measurement.likelihood.initial(0) }, sums, { events, factors })?.p ?? 1;
}

function ratesOf(name, backgrounds, truth = backgrounds, count = EXPERIMENTS) {
  const random = randomStream(1, "false alarms", name);
  const values = Array.from({ length: count }, () => pValue(backgrounds, truth, random));
  const [tenth, hundredth, thousandth] = [0.1, 0.01, 0.001].map((level) => mean(values.map((p) => !(p >= level))));
  report(name, { mean: mean(values), tenth, hundredth, thousandth });
  return { tenth, hundredth };
}

test.each(Object.keys(CASES))("no false alarms with %s", (name) => {
  const { tenth, hundredth } = ratesOf(name, CASES[name]);
  expect(tenth).toBeLessThan(0.1 + 3 * Math.sqrt(0.09 / EXPERIMENTS));
  // One more is allowed, since so small a count is far from normal.
  expect(hundredth).toBeLessThan(0.01 + 3 * Math.sqrt(0.0099 / EXPERIMENTS) + 1 / EXPERIMENTS);
});

const FAULTS = {
  "a category that was not simulated": [[usual([...normals(3), flag(0)])], [usual([...normals(3), flag(0.2)])]],
  "a moved feature beside a rare flag": [
    CASES["a rare flag"],
    [usual([...normals(4).with(1, normal(0.25)), flag(0.001)])],
  ],
  "a moved feature in a scarce simulation": [CASES["a scarce simulation"], [usual(normals(8).with(1, normal(0.6)))]],
};

test.each(Object.keys(FAULTS))("%s still fails", (name) => {
  expect(ratesOf(name, ...FAULTS[name], 10).hundredth).toBeGreaterThan(0.7);
});
