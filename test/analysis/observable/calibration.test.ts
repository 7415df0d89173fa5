// Data are drawn from the true densities away from the nominal ones, and fitted in both observables.
// MLL_CALIBRATION_FACTOR multiplies the number of experiments, takes every case, and prints the rates.
import { expect, test } from "vitest";
import { addBins } from "../../../src/analysis/bins/sums.ts";
import { agreementOf, worstOf } from "../../../src/analysis/goodness.ts";
import { chooseObservables } from "../../../src/analysis/observable/choice.ts";
import { scoreLikelihood } from "../../../src/analysis/score-likelihood.ts";
import { modelOf } from "../../../src/analysis/simulation-error.ts";
import { flatModifier } from "../../../src/analysis/templates/systematics.ts";
import { ingredientsOf } from "../../../src/learning/classifier/classes.ts";
import { classifierOf } from "../../../src/learning/classifier/classifier.ts";
import { scoreSample, trainedScorer } from "../../../src/learning/classifier/scorer.ts";
import { chiSquaredTail } from "../../../src/numerics/gamma.ts";
import { findBin } from "../../../src/numerics/histogram.ts";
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

/** The region, and the counts that these processes give in each pair of an efficient and a plain bin, from fresh events. */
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
  const [{ plain, efficient }] = await scoreLikelihood(search).candidates(work);
  let observable = {};
  const keep = (chosen, own) => {
    observable = chosen;
    return efficient.region(chosen, own);
  };
  const [region] = await chooseObservables([{ plain, efficient: { ...efficient, region: keep } }], work);
  expect(region.observable.chosen).toBe("efficient");
  const { logits, weights } = await scoreSample(classifier.scorer, observed, work);
  const values = await observable.valuesOf(observed.shape(FEATURES), work);
  const joint = region.grid.edges.slice(1).map(() => new Array(plain.grid.edges.length - 1).fill(0));
  for (const [event, weight] of weights.entries()) {
    joint[findBin(region.grid.edges, values[event])][findBin(plain.grid.edges, logits[event])] +=
      observed.scale * weight;
  }
  return { region, joint };
}

/** The experiment with these counts, and with these results of the measurements that constrain the parameters. */
function experimentOf(region, observed, measured) {
  const parameters = Object.fromEntries(NAMES.map((name, at) => [name, { auxdata: [measured[at]] }]));
  const channels = [{ ...region.model.channels[0], observed }];
  return Experiment.of(modelOf([{ ...region, model: { ...region.model, parameters, channels } }]));
}

/** Each experiment's events in both observables. */
function experimentsOf({ region, joint }, alphas, purpose, count = EXPERIMENTS) {
  const random = randomStream(1, purpose);
  return Array.from({ length: count }, () => {
    const counts = joint.map((row) => row.map((expected) => poissonVariate(random, expected)));
    const measured = alphas.map((alpha) => alpha + random.normal());
    return {
      efficient: experimentOf(region, counts.map(sum), measured),
      plain: experimentOf(region.plain, addBins(counts), measured),
    };
  });
}

const mean = (values) => sum(values.map(Number)) / values.length;

function calibrationOf(experiments) {
  const fitted = experiments.map(({ observed }) => observed.best.x[MU]);
  const centre = mean(fitted);
  const spread = Math.sqrt(mean(fitted.map((mu) => (mu - centre) ** 2)));
  const coverage = mean(experiments.map((one) => asymptoticExclusion(one, 1).observed.value >= Math.log(0.05)));
  return { coverage, bias: centre - 1, spread };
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

/** The simulation and the true densities' events each shift every μ̂ by about this share of its spread. */
const SHIFT = Math.sqrt(2000 / EVENTS);

test.each(POINTS.slice(0, FACTOR > 1 ? undefined : 2))(
  "with the nuisance parameters at %d, %d, %d, %d the limit covers and μ̂ is unbiased",
  async (...alphas) => {
    const experiments = experimentsOf(await regionWith(processesAt(SEARCH, alphas)), alphas, `${alphas}`);
    const efficient = calibrationOf(experiments.map((one) => one.efficient));
    report(`${alphas}`, { efficient, plain: FACTOR > 1 && calibrationOf(experiments.map((one) => one.plain)) });
    // A shift moves the coverage by the normal density at 1.645, which is 0.1.
    expect(efficient.coverage).toBeGreaterThan(
      0.95 - 3 * Math.hypot(Math.sqrt((0.05 * 0.95) / EXPERIMENTS), 0.1 * SHIFT),
    );
    expect(Math.abs(efficient.bias) / efficient.spread).toBeLessThan(3 * Math.hypot(EXPERIMENTS ** -0.5, SHIFT));
  },
  600_000,
);

/** Shapes of about unit variance that no systematic describes. */
const UNDESCRIBED = {
  "the width of x1": "(x1**2 - 1) / sqrt(2)",
  "the mean of x2": "x2",
  "the width of x3": "(x3**2 - 1) / sqrt(2)",
  "a correlation of x1 and x3": "x1 * x3",
  "a ripple in x1": "sqrt(2) * sin(2 * x1)",
  "a ripple in x2": "sqrt(2) * sin(2 * x2)",
};

/** Whether the 95% interval misses the true μ, and the test of the bins by χ². */
const outcomeOf = ({ observed, layout }) => ({
  isWrong: 2 * (observed.at(1).value - observed.best.value) > 3.84,
  p: chiSquaredTail(2 * observed.best.value, layout.binCount - 1),
});

const ratesOf = (outcomes) => ({
  wrong: mean(outcomes.map(({ isWrong }) => isWrong)),
  poor: mean(outcomes.map(({ p }) => p < 0.01)),
  unnoticed: mean(outcomes.map(({ isWrong, p }) => isWrong && p >= 0.01)),
});

/** The rates when the background is changed by a shape of each of these sizes. */
async function mismodelled(shape, sizes, count) {
  const all = { efficient: [], ownBins: [], plain: [] };
  for (const size of sizes) {
    const given = await regionWith(processesAt(SEARCH), `exp(${size} * ${shape})`);
    for (const { efficient, plain } of experimentsOf(given, [0, 0, 0, 0], `${shape} ${size}`, count)) {
      const [own, other] = [efficient, plain].map(outcomeOf);
      const agreement = agreementOf(
        { efficient: efficient.observed, plain: plain.observed },
        given.region.observable.gain,
      );
      all.efficient.push({ ...own, p: worstOf([own, other, agreement]).p });
      all.ownBins.push(own);
      all.plain.push(other);
    }
  }
  return Object.fromEntries(Object.entries(all).map(([name, outcomes]) => [name, ratesOf(outcomes)]));
}

test("a background that imitates the signal only in the efficient score fails the fit, and a right one passes", async () => {
  const [right, wrong] = [await mismodelled("x2", [0], EXPERIMENTS), await mismodelled("x2", [0.4], 50)];
  report("no change, and the mean of x2 by 0.4", { right, wrong });
  expect(right.efficient.poor).toBeLessThan(0.01 + 3 * Math.sqrt(0.01 / EXPERIMENTS) + 1 / EXPERIMENTS);
  expect(wrong.efficient.wrong).toBeGreaterThan(0.9);
  expect(wrong.efficient.poor).toBeGreaterThan(0.5);
}, 600_000);

test.runIf(FACTOR > 1).each(Object.keys(UNDESCRIBED))(
  "the further tests notice no less of %s",
  async (name) => {
    for (const size of [0.1, 0.25]) {
      const rates = await mismodelled(UNDESCRIBED[name], [size, -size], EXPERIMENTS / 5);
      report(`${name}, ${size}`, rates);
      expect(rates.efficient.unnoticed).toBeLessThan(rates.ownBins.unnoticed + 3 / Math.sqrt((8 * EXPERIMENTS) / 5));
    }
  },
  3_600_000,
);
