import { finiteRange, histogram } from "../../numerics/histogram.ts";
import { dot, sum } from "../../numerics/vectors.ts";
import { amountsOf, scaledTo } from "../../ratios/amounts.ts";
import { errorsAt } from "../../ratios/fitting/errors.ts";
import fitBlock, { BLOCK, drawCounts, type Outcome } from "../../ratios/fitting/experiments.task.ts";
import { INTERVAL_LEVELS } from "../../ratios/fitting/levels.ts";
import { expectedAmounts } from "../../ratios/fitting/likelihood.ts";
import { edgesBetween } from "../../ratios/histograms.ts";
import { InputError } from "../../runtime/errors.ts";
import type { RunContext } from "../card.ts";
import type { Mixture } from "../mixture/product.ts";
import { formatNumber } from "../report.ts";
import { byParameter, type Ensemble, type FitResult } from "./result.ts";
import { describeTest, fitCounts, type Setup } from "./single.ts";
import { sourcesFor } from "./sources.ts";

export interface Design {
  truth: number[];
  /** By default, the model's yield at the truth. */
  events?: number;
  count: number;
}

/** Past this share of the statistical error, the halves of a simulation visibly widen the spread. */
const NOISY_HALVES = 0.2;

export async function fitExperiments(
  mixture: Mixture,
  given: Setup,
  design: Design,
  run: RunContext,
): Promise<FitResult> {
  const { truth, count } = design;
  const { parameters, binning, test } = given;
  const amounts = amountsOf(given.model.rule);
  const total = sum(amounts(truth));
  if (!(total > 0 && total < Infinity))
    throw new InputError(`The weights sum to ${total} at this point. Choose another.`);
  const events = design.events ?? total;
  const model = { ...given.model, exposure: given.model.exposure === undefined ? undefined : events / total };
  const errors = errorsAt(binning, expectedAmounts(amounts, model.exposure, events), model.ranges, truth);
  const demand = { amounts: scaledTo(events, amounts)(truth), errors, experiments: count };
  const { pool, sources, poolVariance } = await sourcesFor(mixture, binning, demand, run);

  const experiments = { model, sources, truth, test, count, seed: run.seed };
  const blocks = Math.ceil(count / BLOCK);
  let done = 0;
  const onResult = (): void => run.progress({ stage: "Fitting pseudo-experiments", fraction: ++done / blocks });
  const outcomes = (await run.threads.map(fitBlock, experiments, blocks, { onResult })).flat();
  const first = fitCounts({ ...given, model }, sources[0].templates, drawCounts(experiments, 0), truth);
  if (count === 1) return { ...first, truth: byParameter(parameters, truth), pool };

  const warnings = outcomes.length < count ? [`${count - outcomes.length} of the fits failed, and are left out.`] : [];
  const noise = Math.max(...truth.map((_, at) => errors.calibration[at] / errors.statistical[at]));
  if (pool === "held out" && noise > NOISY_HALVES) {
    const widening = formatNumber(Math.sqrt(1 + 4 * noise ** 2), 2);
    warnings.push(
      `The simulation is small for such experiments: its halves make the spread up to ${widening} times that of the data alone.`,
    );
  }
  const poolErrors = errors.calibration.map((error) => error * Math.sqrt(poolVariance));
  const tests = outcomes.flatMap((outcome) => outcome.test ?? []).sort((a, b) => a.logP - b.logP);
  const groupOf = ({ index }: Outcome): number => (pool === "held out" ? (index % sources.length) >> 1 : index);
  return {
    ...first,
    ...summarise(parameters, truth, outcomes, poolErrors, groupOf),
    events,
    pool,
    test: test && describeTest(parameters, test, tests[Math.floor(tests.length / 2)]),
    rejected: test && tests.filter(({ logP }) => logP < Math.log(0.05)).length / tests.length,
    warnings,
  };
}

function summarise(
  parameters: string[],
  truth: number[],
  outcomes: Outcome[],
  poolErrors: number[],
  groupOf: (outcome: Outcome) => number,
): Omit<Ensemble, "pool"> {
  const count = outcomes.length;
  const each = <Value>(value: (at: number) => Value): Record<string, Value> =>
    byParameter(parameters, [...parameters.keys()].map(value));
  const fits = parameters.map((_, at) => outcomes.map(({ best }) => best[at]));
  const means = fits.map((values) => sum(values) / count);
  const spreads = fits.map((values, at) =>
    Math.sqrt(sum(values.map((value) => (value - means[at]) ** 2)) / (count - 1)),
  );
  const groups = outcomes.map(groupOf);
  const coverage = (at: number, level: number): Share =>
    shareOf(
      outcomes.map(({ atTruth }) => Number(atTruth[at] <= level)),
      groups,
    );
  return {
    truth: each((at) => truth[at]),
    experiments: count,
    mean: each((at) => means[at]),
    bias: each((at) => means[at] - truth[at]),
    bias_error: each((at) => Math.hypot(spreads[at] / Math.sqrt(count), poolErrors[at])),
    spread: each((at) => spreads[at]),
    spread_error: each((at) => spreads[at] / Math.sqrt(2 * (count - 1))),
    coverage: each((at) => coverage(at, INTERVAL_LEVELS.inner).value),
    coverage95: each((at) => coverage(at, INTERVAL_LEVELS.outer).value),
    coverage_error: each((at) => coverage(at, INTERVAL_LEVELS.inner).error),
    histograms: each((at) => histogramOf(fits[at])),
  };
}

interface Share {
  value: number;
  error: number;
}

/** Experiments that share a halving form a group, and fluctuate together. The error is at least the binomial one. */
function shareOf(hits: number[], groups: number[]): Share {
  const value = sum(hits) / hits.length;
  const excesses = new Float64Array(finiteRange(groups)[1] + 1);
  for (const [at, hit] of hits.entries()) excesses[groups[at]] += hit - value;
  const variance = Math.max(dot(excesses, excesses), hits.length * value * (1 - value));
  return { value, error: Math.sqrt(variance) / hits.length };
}

function histogramOf(fits: number[]): { edges: number[]; counts: number[] } {
  const bins = Math.min(40, Math.ceil(Math.sqrt(fits.length)));
  const edges = edgesBetween(...finiteRange(fits), bins);
  return { edges, counts: histogram(fits, new Float64Array(fits.length).fill(1), edges).sums };
}
