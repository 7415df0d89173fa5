// Data are drawn from the true densities away from the nominal ones, and fitted in both observables.
// MLL_CALIBRATION_FACTOR multiplies the number of experiments, takes every case, and prints the rates.
import { describe, expect, test } from "vitest";
import { scoreLikelihood } from "../../../src/analysis/score-likelihood.ts";
import { modelOf } from "../../../src/analysis/simulation-error.ts";
import { flatModifier } from "../../../src/analysis/templates/systematics.ts";
import { ingredientsOf } from "../../../src/learning/classifier/classes.ts";
import { classifierOf } from "../../../src/learning/classifier/classifier.ts";
import { trainedScorer } from "../../../src/learning/classifier/scorer.ts";
import { chiSquaredTail } from "../../../src/numerics/gamma.ts";
import { poissonVariate } from "../../../src/numerics/variates.ts";
import { sum } from "../../../src/numerics/vectors.ts";
import { randomStream } from "../../../src/runtime/random.ts";
import { asymptoticExclusion } from "../../../src/statistics/asymptotic.ts";
import { Experiment } from "../../../src/statistics/experiment.ts";
import { MU } from "../../../src/statistics/profile/layout.ts";
import { makeSamples } from "../../support/samples.ts";
import { effectOf, generatorOf, processesAt } from "./known-densities.ts";

const FACTOR = Number(process.env.MLL_CALIBRATION_FACTOR ?? 1);
const EXPERIMENTS = 100 * FACTOR;
const EVENTS = 100_000;
const FEATURES = ["x1", "x2", "x3"];

/** The systematics are far larger than the statistical errors, and cost the plain score a good part of its reach. */
const SEARCH = {
  dim: 3,
  processes: { s: { mean: 0.7, width: 0.75, total: 90 }, b: { mean: 0, total: 1000 } },
  systematics: {
    move: { on: ["b"], axes: [1], move: 0.2 },
    scale: { on: ["s", "b"], axes: [2], stretch: 1.1 },
    slope: { on: ["b"], tilt: ["0.15 * x3", (x) => 0.15 * x[2]] },
    rate: { on: ["b"], rate: 0.1 },
  },
};
const NAMES = Object.keys(SEARCH.systematics);

const specs = processesAt(SEARCH).map((one) => [one.name, { generate: generatorOf(one, EVENTS), yield: one.total }]);
const { work, s, b } = await makeSamples(Object.fromEntries(specs));
const classes = { signal: ingredientsOf([s]), background: ingredientsOf([b]) };
const training = { features: FEATURES, settings: { method: "network" }, key: "network" };
const classifier = classifierOf("c", classes, trainedScorer(classes, training, 1));
const systematics = Object.entries(SEARCH.systematics).flatMap(([name, one]) => {
  const effect = effectOf(one);
  return one.on.map((sample) => ({ name, sample, effect, path: [], flat: flatModifier(name, effect) }));
});

/** The region whose data are the expected counts of these processes, from many fresh events. */
async function regionWith(processes, distortion = "1") {
  const parts = processes.map((one) => {
    const tilts = one.tilts.map(({ alpha, tilt }) => ` * exp(${alpha} * ${tilt[0]})`).join("");
    const weight = `${one.total / EVENTS}${tilts} * (${one.name === "b" ? distortion : 1})`;
    return [`true_${one.name}`, { generate: generatorOf(one, EVENTS), weight }];
  });
  const { observed } = await makeSamples({
    ...Object.fromEntries(parts),
    observed: { from: parts.map(([name]) => name) },
  });
  const at = async (_path, action) => action();
  const search = { name: "l", classifier, density: "adaptive", mayBeEfficient: true, systematics, observed, at };
  const [region] = await scoreLikelihood(search).regions(work);
  expect(region.observable.chosen).toBe("efficient");
  return region;
}

/** The region with these counts, and with these results of the measurements that constrain the parameters. */
function withData(region, countOf, measured) {
  const [channel] = region.model.channels;
  const parameters = Object.fromEntries(NAMES.map((name, at) => [name, { auxdata: [measured[at]] }]));
  return {
    ...region,
    model: { ...region.model, parameters, channels: [{ ...channel, observed: channel.observed.map(countOf) }] },
  };
}

function experimentsOf(region, alphas, purpose) {
  const random = randomStream(1, purpose);
  return Array.from({ length: EXPERIMENTS }, () =>
    withData(
      region,
      (mean) => poissonVariate(random, mean),
      alphas.map((alpha) => alpha + random.normal()),
    ),
  );
}

const mean = (values) => sum(values.map(Number)) / values.length;

function calibrationOf(region, alphas) {
  const experiments = experimentsOf(region, alphas, `${alphas}`).map((one) => Experiment.of(modelOf([one])));
  const fitted = experiments.map(({ observed }) => observed.best.x[MU]);
  const spread = Math.sqrt(mean(fitted.map((mu) => (mu - mean(fitted)) ** 2)));
  const coverage = mean(experiments.map((one) => asymptoticExclusion(one, 1).observed.value >= Math.log(0.05)));
  const asimov = Experiment.of(modelOf([withData(region, (count) => count, alphas)])).observed.best.x[MU];
  return { coverage, bias: mean(fitted) - 1, spread, asimov: asimov - 1 };
}

const report = (label, values) =>
  FACTOR > 1 &&
  console.log(
    label,
    JSON.stringify(values, (_, value) => (value.toFixed ? Number(value.toFixed(3)) : value)),
  );

const POINTS = [
  [0.5, -0.5, 0.5, 0],
  [2, 0, 0, 0],
  [0, 0, 0, 0],
  [-2, 0, 0, 0],
  [0, 2, 0, 0],
  [0, -2, 0, 0],
  [0, 0, 2, 0],
  [0, 0, -2, 2],
  [-1.5, 1.5, -0.5, -1],
];

describe("with the nuisance parameters away from zero", () => {
  test.each(POINTS.slice(0, FACTOR > 1 ? undefined : 2))(
    "at %d, %d, %d, %d the limit covers and μ̂ is unbiased",
    async (...alphas) => {
      const region = await regionWith(processesAt(SEARCH, alphas));
      const efficient = calibrationOf(region, alphas);
      report(`${alphas}`, { efficient, plain: FACTOR > 1 && calibrationOf(region.plain, alphas) });
      expect(efficient.coverage).toBeGreaterThan(0.95 - 3 * Math.sqrt((0.05 * 0.95) / EXPERIMENTS));
      // The simulation and the true densities' events each leave an error of √(1000 / EVENTS) in units of the spread.
      expect(Math.abs(efficient.bias) / efficient.spread).toBeLessThan(3 * Math.sqrt(1 / EXPERIMENTS + 2000 / EVENTS));
    },
    600_000,
  );
});

/** Shapes of about unit variance that no systematic describes. Each changes the background by 10% either way. */
const UNDESCRIBED = {
  "the width of x1": "(x1**2 - 1) / sqrt(2)",
  "the mean of x2": "x2",
  "the width of x3": "(x3**2 - 1) / sqrt(2)",
  "a correlation of x1 and x3": "x1 * x3",
  "a ripple in x1": "sqrt(2) * sin(2 * x1)",
  "a ripple in x2": "sqrt(2) * sin(2 * x2)",
};

/** Whether the 95% interval misses the true μ, and the p-value of the fit by χ², in each experiment. */
const outcomesOf = (region, purpose) =>
  experimentsOf(region, [0, 0, 0, 0], purpose).map((one) => {
    const { observed, layout } = Experiment.of(modelOf([one]));
    const isWrong = 2 * (observed.at(1).value - observed.best.value) > 3.84;
    return { isWrong, p: chiSquaredTail(2 * observed.best.value, layout.binCount - 1), mu: observed.best.x[MU] };
  });

const ratesOf = (outcomes) => ({
  bias: mean(outcomes.map(({ mu }) => mu - 1)),
  wrong: mean(outcomes.map(({ isWrong }) => isWrong)),
  unnoticed: mean(outcomes.map(({ isWrong, p }) => isWrong && p > 0.01)),
});

test.runIf(FACTOR > 1)(
  "data that no systematic describes move μ̂ by no more than their own significance",
  async () => {
    for (const [name, shape] of Object.entries(UNDESCRIBED)) {
      const [efficient, plain] = [[], []];
      for (const size of [0.1, -0.1]) {
        const region = await regionWith(processesAt(SEARCH), `exp(${size} * ${shape})`);
        const [own, other] = [outcomesOf(region, `${name} ${size}`), outcomesOf(region.plain, `${name} ${size} plain`)];
        // The efficient score's fit is judged in both sets of bins, whose counts are drawn apart here.
        efficient.push(ratesOf(own.map((one, at) => ({ ...one, p: 1 - (1 - Math.min(one.p, other[at].p)) ** 2 }))));
        plain.push(ratesOf(other));
        const spread = Math.sqrt(mean(own.map(({ mu }) => (mu - 1 - efficient.at(-1).bias) ** 2)));
        expect(Math.abs(efficient.at(-1).bias) / spread).toBeLessThan(0.1 * Math.sqrt(1000));
      }
      report(name, { efficient, plain });
    }
  },
  3_600_000,
);
