// Every pseudo-experiment draws its own simulation and its own data, as events, and scores both with trained trees.
// MLL_CALIBRATION_FACTOR multiplies their number, and prints the rates.
import { beforeAll, describe, expect, test } from "vitest";
import { normalTail } from "../../../src/numerics/normal.ts";
import { randomStream } from "../../../src/runtime/random.ts";
import { covers, discoveryOf, likelihoodsOf, simulate, takeData, train } from "./pseudo-experiments.ts";

const FACTOR = Number(process.env.MLL_CALIBRATION_FACTOR ?? 1);

/** Each signal is well above the expected limit, where CLs adds no margin of its own. */
const SEARCHES = [
  { name: "high counts", mean: 0.3, signal: 250, background: 4000, events: 20_000, experiments: 600 },
  { name: "low counts", mean: 0.7, signal: 10, background: 10, events: 2000, experiments: 600 },
  {
    name: "data fifty times the simulation",
    mean: 0.6,
    signal: 5000,
    background: 100_000,
    events: 2000,
    experiments: 600,
    weights: ["equal", "log-normal", "negative"],
  },
  {
    name: "trees retrained on each simulation",
    mean: 0.6,
    signal: 1200,
    background: 20_000,
    events: 2000,
    experiments: 400,
    retrain: true,
  },
];

async function outcomesOf(search) {
  const { name, weights = ["equal"], retrain } = search;
  const outcomes = Object.fromEntries(weights.map((kind) => [kind, []]));
  let classifier = await train(simulate(search, "equal", randomStream(1, name)));
  for (let index = 0; index < search.experiments * FACTOR; index++) {
    const random = randomStream(1, name, index);
    const simulations = weights.map((kind) => simulate(search, kind, random));
    if (retrain) classifier = await train(simulations[0]);
    const data = await takeData(search, classifier, random);
    for (const [at, kind] of weights.entries()) {
      const [without, withSignal] = await likelihoodsOf(search, classifier, simulations[at], data);
      outcomes[kind].push({ missed: !(await covers(withSignal, index)), discovery: await discoveryOf(without, index) });
    }
  }
  return outcomes;
}

/** The share of outcomes may pass `nominal` by three binomial errors at most. */
function expectRate(outcomes, happened, nominal) {
  const rate = outcomes.filter(happened).length / outcomes.length;
  if (FACTOR > 1)
    console.log(`${(100 * rate).toFixed(2)}% of ${outcomes.length}; nominal ${(100 * nominal).toFixed(2)}%`);
  expect(rate).toBeLessThanOrEqual(nominal + 3 * Math.sqrt((nominal * (1 - nominal)) / outcomes.length));
  return rate;
}

describe.each(SEARCHES)("$name", (search) => {
  let outcomes = {};
  beforeAll(async () => {
    outcomes = await outcomesOf(search);
  }, 300_000 * FACTOR);

  describe.each(search.weights ?? ["equal"])("%s weights", (weights) => {
    test("the 95% limit covers the true signal, and not by being useless", () => {
      expect(expectRate(outcomes[weights], ({ missed }) => missed, 0.05)).toBeGreaterThan(0.01);
    });

    test.each([2, 3])("the background alone gives %iσ no more often than it should", (sigmas) => {
      expectRate(outcomes[weights], ({ discovery }) => discovery >= sigmas, normalTail(sigmas));
    });
  });
});
