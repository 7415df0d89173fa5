import { findBin } from "../../numerics/histogram.ts";
import { poissonVariate } from "../../numerics/variates.ts";
import { sum } from "../../numerics/vectors.ts";
import { type Random, randomStream } from "../../runtime/random.ts";
import { defineTask } from "../../runtime/task.ts";
import { Fitter, type Held } from "./fitter.ts";
import { type Test, testPoint } from "./intervals.ts";
import { type FitModel, likelihoodMaker } from "./likelihood.ts";
import type { Templates } from "./templates.ts";

/** The templates to fit with, and the mean events in each cell according to other events than theirs. */
export interface Source {
  templates: Templates;
  expected: Float64Array;
}

export interface Experiments {
  model: FitModel;
  /** Experiments take these in turn. */
  sources: Source[];
  truth: number[];
  test?: Held;
  count: number;
  seed: number;
}

export interface Outcome {
  /** The experiment's number. */
  index: number;
  best: number[];
  /** −2 ln λ at the true value of each parameter. */
  atTruth: number[];
  test?: Test;
}

export const BLOCK = 20;

/** Fits one block of experiments, and leaves out any whose fit failed. */
export default defineTask("experiments", (experiments: Experiments, block): Outcome[] => {
  const { model, sources, truth, test, count } = experiments;
  const makeLikelihood = likelihoodMaker(model);
  const outcomes: Outcome[] = [];
  for (let index = block * BLOCK; index < Math.min(count, (block + 1) * BLOCK); index++) {
    const likelihood = makeLikelihood(sources[index % sources.length].templates, drawCounts(experiments, index));
    const fitter = new Fitter(likelihood, 2 + truth.length);
    if (fitter.minima.length === 0) continue;
    const atTruth = truth.map((value, parameter) => fitter.profile([[parameter, value]]));
    outcomes.push({ index, best: fitter.minima[0].point, atTruth, test: test && testPoint(fitter, test) });
  }
  return outcomes;
});

/** The events of one experiment in each cell. Their total is Poisson where the rate is fitted, and else fixed. */
export function drawCounts({ model, sources, seed }: Experiments, index: number): Float64Array {
  const random = randomStream(seed, "experiment", index);
  const { expected } = sources[index % sources.length];
  const counts = expected.map((mean) => poissonVariate(random, mean));
  if (model.exposure !== undefined) return counts;
  // Poisson counts are multinomial given their total, and stay so as random events are added or taken away.
  const missing = Math.round(sum(expected)) - sum(counts);
  for (let event = 0; event < Math.abs(missing); event++) {
    counts[pick(random, missing > 0 ? expected : counts)] += Math.sign(missing);
  }
  return counts;
}

function pick(random: Random, odds: Float64Array): number {
  const edges = [0];
  for (let cell = 0; cell < odds.length; cell++) edges.push(edges[cell] + odds[cell]);
  return findBin(edges, random.uniform() * edges[odds.length]);
}
