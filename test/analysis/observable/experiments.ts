// Experiments whose events are drawn from a search's true densities, and fitted in both observables.
import { fitToData, jointGoodness } from "../../../src/analysis/goodness.ts";
import { chooseObservables } from "../../../src/analysis/observable/choice.ts";
import { describer } from "../../../src/analysis/observable/feature-sums.ts";
import { sumsFor, testSums } from "../../../src/analysis/observable/feature-test.ts";
import { functionValues } from "../../../src/analysis/observable/smooth-functions.ts";
import { scoreLikelihood } from "../../../src/analysis/score-likelihood.ts";
import { modelOf } from "../../../src/analysis/simulation-error.ts";
import { flatModifier } from "../../../src/analysis/templates/systematics.ts";
import { ingredientsOf } from "../../../src/learning/classifier/classes.ts";
import { classifierOf } from "../../../src/learning/classifier/classifier.ts";
import { scoreSample, trainedScorer } from "../../../src/learning/classifier/scorer.ts";
import { indicesBetween, pick } from "../../../src/learning/indices.ts";
import { chiSquaredTail } from "../../../src/numerics/gamma.ts";
import { findBin } from "../../../src/numerics/histogram.ts";
import { poissonVariate } from "../../../src/numerics/variates.ts";
import { countBelow, sum } from "../../../src/numerics/vectors.ts";
import { MU } from "../../../src/statistics/profile/layout.ts";
import { makeSamples } from "../../support/samples.ts";
import { effectOf, generatorOf, processesAt } from "./known-densities.ts";

/** The systematics are far larger than the statistical errors, and cost the plain score a good part of its reach. */
export const SEARCH = {
  dim: 3,
  processes: { s: { mean: 0.7, width: 0.75, total: 90 }, b: { mean: 0, total: 1000 } },
  systematics: {
    move: { on: ["b"], axes: [1], move: 0.2 },
    scale: { on: ["s", "b"], axes: [2], stretch: 1.1 },
    slope: { on: ["b"], tilt: ["0.15 * x3", (x) => 0.15 * x[2]] },
    rate: { on: ["b"], rate: 0.1 },
  },
};

export const mean = (values) => sum(values.map(Number)) / values.length;

/** Fresh events of the true densities, the signal's first, with weights that sum to their yields. */
async function trueSample(search, alphas, events) {
  const parts = processesAt(search, alphas).map((one) => {
    const tilts = one.tilts.map(({ alpha, tilt }) => ` * exp(${alpha} * (${tilt[0]}))`).join("");
    return [`true_${one.name}`, { generate: generatorOf(one, events), weight: `${one.total / events}${tilts}` }];
  });
  return (await makeSamples({ ...Object.fromEntries(parts), all: { from: parts.map(([name]) => name) } })).all;
}

/** Simulates and trains once. Gives a function from the true nuisance values to what `experimentOf` draws from. */
export async function simulated(search, events, trueEvents = events) {
  const axes = Array.from({ length: search.dim }, (_, axis) => `x${axis + 1}`);
  const { features = axes } = search;
  const specs = processesAt(search).map((one) => [one.name, { generate: generatorOf(one, events), yield: one.total }]);
  const { work, ...samples } = await makeSamples(Object.fromEntries(specs));
  const [signal, ...background] = specs.map(([name]) => samples[name]);
  const classes = { signal: ingredientsOf([signal]), background: ingredientsOf(background) };
  const training = { features, settings: { method: "network" }, key: "network" };
  const classifier = classifierOf("c", classes, trainedScorer(classes, training, 1));
  const systematics = Object.entries(search.systematics).flatMap(([name, one]) => {
    const effect = effectOf(one);
    return one.on.map((sample) => ({ name, sample, effect, path: [], flat: flatModifier(name, effect) }));
  });
  const at = async (_path, action) => action();

  return async (alphas = Object.keys(search.systematics).map(() => 0)) => {
    const observed = await trueSample(search, alphas, trueEvents);
    const given = { name: "l", classifier, density: "adaptive", mayBeEfficient: true, systematics, observed, at };
    const [{ plain, efficient }] = await scoreLikelihood(given).candidates(work);
    let observable = {};
    const keep = (chosen, own) => {
      observable = chosen;
      return efficient.region(chosen, own);
    };
    const [region] = await chooseObservables([{ plain, efficient: { ...efficient, region: keep } }], work);
    const { tested } = efficient;
    const { logits, weights } = await scoreSample(classifier.scorer, observed, work);
    const values = await observable.valuesOf(observed.shape(features), work);
    let total = 0;
    const cumulative = Float64Array.from(weights, (weight) => (total += observed.scale * weight));
    const describe = await describer(tested.events, tested.events.observed, total, work);
    return {
      names: Object.keys(search.systematics),
      alphas,
      region,
      tested,
      sums: await sumsFor(modelOf([region]), tested, work),
      cumulative,
      firstBackground: trueEvents,
      points: (await observed.load(axes, work)).values,
      described: await describe(indicesBetween(0, weights.length)),
      bins: {
        efficient: Uint8Array.from(values, (value) => findBin(region.grid.edges, value)),
        plain: Uint8Array.from(logits, (value) => findBin(plain.grid.edges, value)),
      },
    };
  };
}

/** Events of the truth, at `rate` times its yield. */
export function drawRows({ cumulative }, random, rate = 1) {
  const total = cumulative.at(-1);
  const count = poissonVariate(random, rate * total);
  return new Uint32Array(count).map(() => countBelow(cumulative, total * random.uniform()));
}

/** The fits of these events, with new results of the measurements that constrain the parameters. */
export function experimentOf({ names, alphas, region, tested, sums, described, bins }, rows, random) {
  const parameters = Object.fromEntries(names.map((name, at) => [name, { auxdata: [alphas[at] + random.normal()] }]));
  const fitIn = (own, binOf) => {
    const observed = new Array(own.grid.edges.length - 1).fill(0);
    for (const row of rows) observed[binOf[row]]++;
    const channels = [{ ...own.model.channels[0], observed }];
    const model = modelOf([{ ...own, model: { ...own.model, parameters, channels } }]);
    const { measurement, profile } = fitToData(model);
    const { x, value } = profile.best;
    // The 95% interval misses the true μ, which is 1.
    const isWrong = profile.statistic([[MU, 1]]) > 3.84;
    return { model, measurement, x, isWrong, p: chiSquaredTail(2 * value, observed.length - 1) };
  };
  const [efficient, plain] = [fitIn(region, bins.efficient), fitIn(region.plain, bins.plain)];
  const [features, shares] = [described.features, described.shares].map((all) => all.map((one) => pick(one, rows)));
  const observed = Float64Array.from(functionValues(sums.functions, { features, shares }), sum);
  const inFeatures = testSums(efficient, { ...sums, observed }, tested);
  const { p } = jointGoodness({ p: efficient.p }, { p: plain.p }, [inFeatures]);
  return { efficient: { ...efficient, p, inOwnBins: efficient.p, inFeatures }, plain };
}

export const FACTOR = Number(process.env.MLL_CALIBRATION_FACTOR ?? 1);

export function report(label, values) {
  const rounded = (_, value) => (value?.toFixed ? Number(value.toFixed(3)) : value);
  if (FACTOR > 1) console.log(label, JSON.stringify(values, rounded));
}
