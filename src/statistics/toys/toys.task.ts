import { randomStream } from "../../runtime/random.ts";
import { defineTask, oncePerJob } from "../../runtime/task.ts";
import { ParameterLayout } from "../profile/layout.ts";
import { Densities, logRatioOf } from "./densities.ts";
import { type CountRange, drawToys, listOutcomes } from "./outcomes.ts";
import { makeStatistic, type StatisticSpec } from "./statistic.ts";

/** A hypothesis that toys are drawn from, and how many. */
export interface ToySource {
  means: Float64Array;
  count: number;
}

export interface Block {
  source: number;
  first: number;
  count: number;
}

export interface ToyJob extends StatisticSpec {
  seed: number;
  purpose: string;
  sources: ToySource[];
  /** If given, all these outcomes are listed and none is drawn. */
  ranges?: CountRange[];
  blocks: Block[];
  /** The means under the hypothesis taken as true, and under each tested μ. */
  truth: Float64Array;
  tested: Float64Array[];
  /** The output, with one entry for each outcome: the log of the probability that it stands for, and its statistic. */
  logTruthWeights: Float64Array;
  logTestedWeights: Float64Array[];
  statistics: Float64Array[];
}

const toolsOf = oncePerJob((job: ToyJob) => ({
  densities: new Densities(new ParameterLayout(job.model), job.truth),
  statistic: makeStatistic(job),
}));

/**
 * Fits one block of outcomes. A toy is weighed by the density of a hypothesis over that of the mixture of all sources
 * (the balance heuristic of Veach and Guibas, 1995), so the same toys serve every hypothesis.
 */
export default defineTask("toys", (job: ToyJob, index): void => {
  const { source, first, count } = job.blocks[index];
  const { densities, statistic } = toolsOf(job);
  const random = randomStream(job.seed, "toys", job.purpose, index);
  const outcomes = job.ranges
    ? listOutcomes(job.ranges, first, count)
    : drawToys(random, job.sources[source].means, densities.widths, count);
  const logWeightOf = job.ranges
    ? (data: Float64Array) => densities.logProbability(data)
    : mixtureWeight(densities, job.sources);
  const tested = job.tested.map((means) => densities.logRatio(means));
  const [q, logRatios] = [new Float64Array(tested.length), new Float64Array(tested.length)];
  const size = job.truth.length;
  for (let outcome = 0; outcome < count; outcome++) {
    const data = outcomes.subarray(outcome * size, (outcome + 1) * size);
    const logWeight = logWeightOf(data);
    for (let test = 0; test < tested.length; test++) logRatios[test] = logRatioOf(tested[test], data);
    statistic(data, q, logRatios);
    job.logTruthWeights[first + outcome] = logWeight;
    for (let test = 0; test < tested.length; test++) {
      job.statistics[test][first + outcome] = q[test];
      job.logTestedWeights[test][first + outcome] = logWeight + logRatios[test];
    }
  }
});

function mixtureWeight(densities: Densities, sources: ToySource[]): (data: Float64Array) => number {
  const ratios = sources.map(({ means }) => densities.logRatio(means));
  const logs = new Float64Array(sources.length);
  return (data) => {
    let largest = -Infinity;
    for (let k = 0; k < logs.length; k++) {
      logs[k] = logRatioOf(ratios[k], data);
      if (logs[k] > largest) largest = logs[k];
    }
    let total = 0;
    for (let k = 0; k < logs.length; k++) total += sources[k].count * Math.exp(logs[k] - largest);
    return -largest - Math.log(total);
  };
}
