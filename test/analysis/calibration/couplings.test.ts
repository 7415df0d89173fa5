// The coverage of intervals on couplings, averaged over simulations. MLL_CALIBRATION_FACTOR multiplies their number.
import { expect, test } from "vitest";
import { prepareExperiments, summariseExperiments } from "../../../src/analysis/fit/ensemble.ts";
import { binCountIn, binsOfPools, locate, sumByBin } from "../../../src/analysis/mixture/binning.ts";
import { chosenProcesses, mixtureLikelihood, mixtureProcesses } from "../../../src/analysis/mixture/likelihood.ts";
import { modelOf } from "../../../src/analysis/simulation-error.ts";
import { normalQuantile } from "../../../src/numerics/normal.ts";
import { sum } from "../../../src/numerics/vectors.ts";
import { loadShapes } from "../../../src/ratios/learned-mixture.ts";
import { morphingMixture } from "../../../src/ratios/morphing/solve.ts";
import { termsOf } from "../../../src/ratios/morphing/terms.ts";
import { spreadPoints } from "../../../src/ratios/region.ts";
import { sharedArray } from "../../../src/runtime/shared-array.ts";
import { errorsAt } from "../../../src/statistics/fit/errors.ts";
import { Measurement } from "../../../src/statistics/fit/measurement.ts";
import { inTerms } from "../../../src/statistics/polynomial-terms.ts";
import { makeSamples } from "../../support/samples.ts";

const FACTOR = Number(process.env.MLL_CALIBRATION_FACTOR ?? 0);
const [EVENTS, SIMULATED] = [1000, 20_000];
const INTERFERENCE = { no: 0, weak: 0.03, strong: 0.3 };

/** The rate over the Standard Model's. Each coefficient has a feature of its own, and their squared terms interfere. */
function weightAt(point, linear) {
  const terms = point.flatMap((c, at) => (c === 0 ? [] : [[c, `x${at + 1}`]]));
  if (terms.length === 0) return "1 + 0 * x1";
  const amplitude = (size) => terms.map(([c, x]) => `${c * size} * ${x}`).join(" + ");
  return `(1 + ${amplitude(linear / 2)})**2 + (${amplitude(Math.sqrt(0.1 - linear ** 2 / 4))})**2`;
}

/** Zero, ±1 in each coefficient, and 1 in each pair. */
function basisOf(size) {
  const unit = (...entries) => Array.from({ length: size }, (_, at) => new Map(entries).get(at) ?? 0);
  const axes = [...new Array(size).keys()];
  const pairs = axes.flatMap((second) => axes.slice(0, second).map((first) => unit([first, 1], [second, 1])));
  return [unit(), ...axes.flatMap((at) => [unit([at, 1]), unit([at, -1])]), ...pairs];
}

const nodesByDimension = new Map();

/** The true density at a point, as weights on the nodes of a quadrature. No simulation's noise is in it. */
function trueEvents(point, linear) {
  const count = 20_000 * point.length;
  if (!nodesByDimension.has(point.length)) {
    const nodes = spreadPoints(new Array(point.length).fill([0, 1]), count);
    const values = point.map(() => sharedArray(Float32Array, count));
    for (const [at, node] of nodes.entries())
      for (const [axis, own] of node.entries()) values[axis][at] = normalQuantile(own);
    nodesByDimension.set(point.length, { ids: Uint32Array.from(nodes.keys()), values });
  }
  const { ids, values } = nodesByDimension.get(point.length);
  const rate = new Function("x1", `return ${weightAt(point, linear)}`);
  return { ids, values, weights: Float64Array.from(values[0], (x1) => (rate(x1) * EVENTS) / count) };
}

async function simulate({ size, linear, reweighted }, seed) {
  const points = basisOf(size);
  const names = points.map((_, at) => `p${at}`);
  const generate = { events: SIMULATED, gaussian: { mean: 0, dim: size } };
  const cardAt = (point) => ({
    ...(reweighted ? { from: ["sm"] } : { generate }),
    weight: `(${weightAt(point, linear)}) * ${reweighted ? 1 : EVENTS / SIMULATED}`,
  });
  const specs = {
    sm: { generate, yield: EVENTS },
    ...Object.fromEntries(points.map((point, at) => [names[at], cardAt(point)])),
  };
  const { work, ...samples } = await makeSamples(specs, { seed });
  const couplings = points[0].map((_, at) => `c${at + 1}`);
  const slice = { point: points[0], free: [...couplings.keys()] };
  const design = {
    terms: termsOf({ polynomial: couplings }),
    names,
    points,
    slice,
    ranges: couplings.map(() => [-2, 2]),
    bases: [[...names.keys()]],
  };
  const features = samples.sm.defaultFeatures;
  const given = { design, basis: names.map((name) => samples[name]), background: [], features };
  const training = {
    features,
    key: size,
    settings: size > 1 ? { method: "network", folds: 2, epochs: reweighted ? 8 : 1 } : undefined,
  };
  const mixture = morphingMixture(given, { name: "eft", training, pairs: "auto" });
  const analysis = {
    name: "l",
    mixture,
    rate: true,
    systematics: [],
    profiled: true,
    at: async (_, action) => action(),
  };
  return { analysis, couplings, work };
}

async function coverageOf(design, seed) {
  const { size, linear, truth, experiments } = design;
  const { analysis, couplings, work } = await simulate(design, seed);
  const measurement = new Measurement(inTerms(modelOf(await mixtureLikelihood(analysis).regions(work))));
  // Coefficients take the true value with either sign in turn, so that no simulation's noise is favoured.
  const x = measurement.pointAt({ c1: seed % 2 === 0 ? truth : -truth });
  const setup = { measurement, names: couplings, options: { toys: size > 1 ? 20 : 400 } };
  const plan = {
    truth: x,
    count: experiments,
    errors: errorsAt(measurement, x, [...couplings.keys()]),
  };
  const prepared = await prepareExperiments(setup, plan, work);
  const events = trueEvents([...x], linear);
  const { binCount, dataSize } = measurement.likelihood.layout;
  const bins = await locate((await chosenProcesses(analysis, work)).binning, events, work);
  const means = new Float64Array(dataSize);
  means.set(sumByBin(bins, binCount, events.weights));
  const sources = [{ means, fluctuates: false }];
  const { coverage, coverage95 } = await summariseExperiments({ ...prepared, sources }, work);
  const mean = (values) => sum(Object.values(values)) / size;
  return {
    inner: mean(coverage),
    outer: mean(coverage95),
    method: prepared.choice.method.name,
    bins: measurement.likelihood.layout.binCount,
  };
}

test("the bins of a reweighted sample sort its own events as they sort any others", { timeout: 120_000 }, async () => {
  const radiiOf = ({ values }) => Float64Array.from(values[0], (_, at) => sum(values.map((column) => column[at] ** 2)));
  const others = trueEvents([0, 0, 0, 0, 0], 0);
  // Small bins within a histogram's are the most easily fitted to the events' fluctuations.
  const finer = { leastBins: 600, within: { feature: 1, edges: Array.from({ length: 29 }, (_, at) => (at - 14) / 6) } };
  const pulls = [];
  for (const seed of [1, 2]) {
    const { analysis, work } = await simulate({ size: 5, linear: 0.03, reweighted: true }, seed);
    const binning = { ...(await mixtureProcesses(analysis, work)).binning, finer };
    const [count, [{ bins }], [own]] = [
      await binCountIn(binning, work),
      await binsOfPools(binning, work),
      await loadShapes(binning.shapes.samples, work),
    ];
    // The squared terms grow with Σ x², whose mean in a bin must be the same for the simulation as for the truth.
    const located = await locate(binning, others, work);
    const totals = sumByBin(located, count, others.weights);
    const means = sumByBin(located, count, others.weights, radiiOf(others)).map((total, bin) => total / totals[bin]);
    const excesses = radiiOf(own).map((radius, event) => radius - means[bins[event]] || 0);
    pulls.push(sum(excesses) / Math.hypot(...excesses));
  }
  expect(Math.abs(sum(pulls)) / Math.sqrt(pulls.length)).toBeLessThan(3);
});

const cases = [1, 5].flatMap((size) =>
  Object.keys(INTERFERENCE).flatMap((interference) =>
    ["separate", "reweighted"].flatMap((samples) => [0, 1].map((truth) => ({ size, interference, samples, truth }))),
  ),
);

// The ordinary run takes the hardest cases of one coefficient, where noise alone can pass for a linear term.
const chosen =
  FACTOR > 0
    ? cases
    : cases.filter(({ size, interference, samples }) => size === 1 && interference === "no" && samples === "separate");

test.each(chosen)("$size with $interference interference, $samples, at $truth", { timeout: 3_600_000 }, async (own) => {
  const { size, interference, samples, truth } = own;
  // A simulation's fluctuation moves all its experiments alike, so many simulations tell more than many experiments.
  const simulations = 2 * Math.ceil((size > 1 ? 6 : 8) * (FACTOR || 1));
  const design = {
    size,
    linear: INTERFERENCE[interference],
    reweighted: samples === "reweighted",
    truth,
    experiments: size > 1 ? 40 : 200,
  };
  const each = [];
  for (let seed = 1; seed <= simulations; seed++) each.push(await coverageOf(design, seed));
  const [inner, outer] = ["inner", "outer"].map((level) => {
    const mean = sum(each.map((one) => one[level])) / simulations;
    const variance = sum(each.map((one) => (one[level] - mean) ** 2)) / (simulations - 1);
    return { mean, error: Math.sqrt(variance / simulations) };
  });
  const percent = ({ mean, error }) => `${(100 * mean).toFixed(1)} ± ${(100 * error).toFixed(1)}%`;
  console.log(
    `| ${size} | ${interference} | ${samples} | ${truth} | ${percent(inner)} | ${percent(outer)} |`,
    each[0].method,
    each[0].bins,
  );
  for (const [{ mean, error }, low, high] of [
    [inner, 0.66, 0.75],
    [outer, 0.94, 0.97],
  ]) {
    expect(mean).toBeGreaterThan(low - 3 * error);
    expect(mean).toBeLessThan(high + 3 * error);
  }
});
