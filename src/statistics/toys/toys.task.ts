import { randomStream } from "../../runtime/random.ts";
import { defineTask, oncePerJob } from "../../runtime/task.ts";
import { type BinnedModel, hasOnlyMu } from "../model.ts";
import { ParameterLayout } from "../profile/layout.ts";
import { type BlockStatistic, OutcomeBlock } from "./block.ts";
import { Densities } from "./densities.ts";
import { type CountRange, drawToys, listOutcomes } from "./outcomes.ts";
import { PLAIN_COLUMNS, plainStatistic } from "./plain-statistic.ts";
import { profiledStatistic } from "./profiled-statistic.ts";

export interface StatisticSpec {
  model: BinnedModel;
  /** Either 0 alone, for q₀, or values above 0 in rising order. */
  mus: number[];
  /** Parameters near a typical toy's best fit, with μ above zero. */
  start: Float64Array;
}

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

function blockStatistic(spec: StatisticSpec): BlockStatistic {
  if (hasOnlyMu(spec.model)) return plainStatistic(spec);
  const statistic = profiledStatistic(spec);
  const q = new Float64Array(spec.mus.length);
  return (block, _, columns) => {
    // The fits take the block's memory over.
    const outcomes = block.outcomes.slice();
    const size = outcomes.length / block.count;
    for (let outcome = 0; outcome < block.count; outcome++) {
      statistic(outcomes.subarray(outcome * size, (outcome + 1) * size), q);
      for (let test = 0; test < q.length; test++) columns[test][outcome] = q[test];
    }
  };
}

const toolsOf = oncePerJob((job: ToyJob) => {
  const densities = new Densities(new ParameterLayout(job.model), job.truth);
  const sources = job.sources.map(({ means, count }) => {
    const { slopes, offset } = densities.logRatio(means);
    return { slopes, offset: offset - Math.log(count) };
  });
  const tested = job.tested.map((means) => densities.logRatio(means));
  return { densities, logRatios: [...sources, ...tested], statistic: blockStatistic(job) };
});

/**
 * Fits one block of outcomes. A toy is weighed by the density of a hypothesis over that of the mixture of all sources
 * (the balance heuristic of Veach and Guibas, 1995), so the same toys serve every hypothesis.
 */
export default defineTask("toys", (job: ToyJob, index): void => {
  const { source, first, count } = job.blocks[index];
  const { densities, logRatios, statistic } = toolsOf(job);
  const size = job.truth.length;
  const block = new OutcomeBlock(count, size, logRatios.length + 1 + PLAIN_COLUMNS);
  const { kernels, columnBytes, outcomes } = block;
  if (job.ranges) listOutcomes(job.ranges, first, count, outcomes);
  else {
    const random = randomStream(job.seed, "toys", job.purpose, index);
    drawToys(random, job.sources[source].means, densities.widths, count, outcomes);
  }

  const columns = block.evaluate(logRatios);
  const logWeights = block.newColumn();
  if (job.ranges) {
    for (let at = 0; at < count; at++) {
      logWeights.values[at] = densities.logProbability(outcomes.subarray(at * size, (at + 1) * size));
    }
  } else kernels.minusLogSum(logWeights.address, columns[0].address, columnBytes, job.sources.length);
  job.logTruthWeights.set(logWeights.values, first);
  const tested = columns.slice(job.sources.length);
  for (const [test, { address, values }] of tested.entries()) {
    kernels.addColumn(address, logWeights.address, columnBytes);
    job.logTestedWeights[test].set(values, first);
  }
  statistic(
    block,
    tested,
    job.statistics.map((column) => column.subarray(first, first + count)),
  );
});
