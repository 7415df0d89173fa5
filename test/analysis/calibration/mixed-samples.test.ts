// Backgrounds of very different weights. Every pseudo-experiment draws its own simulation, trains on it, and draws its
// own data with no signal. MLL_CALIBRATION_FACTOR multiplies their number, and prints the rates.
import { beforeAll, describe, expect, test } from "vitest";
import { logitGrid } from "../../../src/analysis/bins/grid.ts";
import { fillScores } from "../../../src/analysis/bins/sums.ts";
import { tailsOf } from "../../../src/analysis/bins/tails.ts";
import { modelOf } from "../../../src/analysis/simulation-error.ts";
import { buildRegion } from "../../../src/analysis/templates/merged-region.ts";
import { crossFit, scoreEvents } from "../../../src/learning/crossfit.ts";
import { normalCdf, normalQuantile } from "../../../src/numerics/normal.ts";
import { poissonVariate } from "../../../src/numerics/variates.ts";
import { sum } from "../../../src/numerics/vectors.ts";
import { randomStream } from "../../../src/runtime/random.ts";
import { sharedArray } from "../../../src/runtime/shared-array.ts";
import { Experiment } from "../../../src/statistics/experiment.ts";
import { makeWork } from "../../support/work.ts";
import { discoveryOf } from "./pseudo-experiments.ts";

const FACTOR = Number(process.env.MLL_CALIBRATION_FACTOR ?? 1);
const EXPERIMENTS = { exact: 15, trees: 10, network: 5 };
const MOST_FALSE_3_SIGMA = 0.003;

/** A unit Gaussian in x1 between two ends, with `total` expected events. x2 is noise. */
const gaussian = (name, mean, [low, high], total, events) => {
  const [below, within] = [normalCdf(low - mean), normalCdf(high - mean) - normalCdf(low - mean)];
  return {
    name,
    total,
    events,
    draw: (random) => mean + normalQuantile(below + within * random.uniform()),
    density: (x) => (x >= low && x <= high ? (total / within) * Math.exp(-((x - mean) ** 2) / 2) : 0),
  };
};

const SIGNAL = gaussian("signal", 4, [2, 8], 30, 3000);
const LIGHT = gaussian("light", 3, [2, 8], 50, 3000);
const BACKGROUNDS = Object.fromEntries(
  [20, 200].flatMap((weight) => [
    [`weights of ${weight} that run out`, [gaussian("heavy", 0, [2, 8], 22_750, 22_750 / weight), LIGHT]],
    [
      `a slice of weight ${weight} that ends`,
      [gaussian("low", 0, [2, 3], 21_400, 21_400 / weight), gaussian("high", 0, [3, 8], 1350, 5000), LIGHT],
    ],
  ]),
);

/** Simulated events carry scale factors that are spread by 20%. Data have no weights. */
function drawEvents({ name, draw, total, events }, random, isData = false) {
  const count = poissonVariate(random, isData ? total : events);
  const values = [0, 1].map(() => sharedArray(Float32Array, count));
  const [ids, weights] = [new Uint32Array(count), new Float32Array(count)];
  for (let event = 0; event < count; event++) {
    [values[0][event], values[1][event], ids[event]] = [draw(random), random.normal(), random.uint32()];
    weights[event] = isData ? 1 : (total / events) * Math.exp(0.2 * random.normal() - 0.02);
  }
  return { name, values, ids, weights };
}

async function scorerOf(method, classes, backgrounds, work) {
  if (method === "exact") {
    const logit = (x) => Math.log(SIGNAL.density(x) / sum(backgrounds.map(({ density }) => density(x))));
    return async ({ values }) => values[0].map(logit);
  }
  const fitted = await crossFit(classes, { method }, work);
  return (events) => scoreEvents(fitted, events, work);
}

function inOneFile(samples) {
  const [logits, weights] = ["logits", "weights"].map((key) =>
    Float32Array.from(samples.flatMap((one) => [...one[key]])),
  );
  return { name: "all", logits, weights, scale: 1 };
}

/** The significance of the data and the expected limit, with the backgrounds listed and with them in one file. */
async function outcomesOf(backgrounds, method, random, seed) {
  const classes = {
    signal: [drawEvents(SIGNAL, random)],
    background: backgrounds.map((one) => drawEvents(one, random)),
  };
  const logitsOf = await scorerOf(method, classes, backgrounds, makeWork({ seed }));
  const scored = (samples) =>
    Promise.all(samples.map(async (one) => ({ ...one, logits: await logitsOf(one), scale: 1 })));
  const [signal, listed] = [await scored(classes.signal), await scored(classes.background)];
  const data = inOneFile(await scored(backgrounds.map((one) => drawEvents(one, random, true))));
  const grid = logitGrid({ signal: [signal[0].logits], background: listed.map(({ logits }) => logits) }, 64);
  const filled = (samples) =>
    samples.map((one) => ({ name: one.name, nominal: fillScores(one, grid), variations: [] }));
  const outcomeOf = async (background) => {
    const fine = {
      grid,
      signal: filled(signal),
      background: filled(background),
      tails: tailsOf(background, grid.edges),
    };
    const region = buildRegion("search", { ...fine, observed: fillScores(data, grid).yields });
    const experiment = Experiment.of(modelOf([region]));
    return { discovery: await discoveryOf(experiment, seed), limit: experiment.reach(1.96) };
  };
  return { listed: await outcomeOf(listed), "in one file": await outcomeOf([inOneFile(listed)]) };
}

describe.each(Object.keys(BACKGROUNDS))("%s", (name) => {
  describe.each(Object.keys(EXPERIMENTS))("scored by %s", (method) => {
    const count = EXPERIMENTS[method] * FACTOR;
    const outcomes = [];
    beforeAll(async () => {
      for (let index = 0; index < count; index++) {
        outcomes.push(await outcomesOf(BACKGROUNDS[name], method, randomStream(1, name, method, index), index));
      }
    }, 300_000 * FACTOR);

    test.each(["listed", "in one file"])("%s, the background alone seldom gives 3σ", (layout) => {
      const own = outcomes.map((outcome) => outcome[layout]);
      const [two, three] = [2, 3].map((sigmas) => own.filter(({ discovery }) => discovery >= sigmas).length);
      const limit = own.map((outcome) => outcome.limit).sort((a, b) => a - b)[count >> 1];
      if (FACTOR > 1)
        console.log(`${name}, ${method}, ${layout}: ${two} 2σ and ${three} 3σ of ${count}; limit ${limit}`);
      const allowed = MOST_FALSE_3_SIGMA * count;
      expect(three).toBeLessThanOrEqual(Math.ceil(allowed + 3 * Math.sqrt(allowed)));
    });
  });
});
