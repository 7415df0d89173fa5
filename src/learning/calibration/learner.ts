import { BinFinder } from "../../numerics/histogram.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import { equalCountEdges } from "../edges.ts";
import { evenlySpaced, indicesBetween, pick } from "../indices.ts";
import type { Features, Learner, TrainingSet } from "../learner.ts";
import { logitOf, mergeAlike, type Stretch, slopedLogits } from "./stretches.ts";

/** A logit for each cell of the score, and one more for a missing score. All folds have the same cells. */
export interface Calibration {
  edges: Float64Array;
  logits: Float32Array;
}

const CELLS = 1024;
/** The cells' edges come from at most this many events of each class. */
const SAMPLE_SIZE = 65_536;

/** A missing value has the cell after the last. */
function cellFinder(edges: Float64Array): (value: number) => number {
  const finder = new BinFinder(edges);
  return (value) => (Number.isNaN(value) ? edges.length - 1 : finder.find(value));
}

const valuesOf = ([score]: Features, count: number): Float32Array => pick(score, indicesBetween(0, count));

function cellEdges(values: Float32Array, labels: Uint8Array): Float64Array {
  const signalCount = labels.indexOf(0);
  const sample = [values.subarray(0, signalCount), values.subarray(signalCount)].flatMap((ofClass) => [
    ...pick(ofClass, evenlySpaced(ofClass.length, SAMPLE_SIZE)),
  ]);
  return Float64Array.of(...equalCountEdges(Float32Array.from(sample), CELLS), Infinity);
}

/** For each fold, and in it each cell and class, the sums of w and w² of the events that the fold holds out. */
function tallyFolds(
  { labels, weights, folds, foldCount }: TrainingSet,
  values: Float32Array,
  edges: Float64Array,
): Float64Array[] {
  const tallies = Array.from({ length: foldCount + 1 }, () => new Float64Array(4 * edges.length));
  const cellOf = cellFinder(edges);
  for (let event = 0; event < values.length; event++) {
    const tally = tallies[folds[event]];
    const place = 4 * cellOf(values[event]) + 2 * labels[event];
    tally[place] += weights[event];
    tally[place + 1] += weights[event] * weights[event];
  }
  return tallies;
}

function calibrate(edges: Float64Array, tallies: Float64Array[]): Calibration {
  const total = (place: number): number => tallies.reduce((sum, tally) => sum + tally[place], 0);
  const cells = Array.from(
    edges,
    (_, cell): Stretch => ({
      first: cell,
      end: cell + 1,
      classes: [4 * cell, 4 * cell + 2].map((place) => ({ sum: total(place), squares: total(place + 1) })),
    }),
  );
  const stretches = mergeAlike(cells.slice(0, -1));
  const missing = cells[cells.length - 1];
  const isMet = missing.classes.some(({ sum }) => sum > 0);
  const missingLogit = isMet ? logitOf([missing, ...stretches], 0) : 0;
  return { edges, logits: Float32Array.of(...slopedLogits(stretches, cells), missingLogit) };
}

/** Learns the ratio of the densities of one feature. It need not be monotonic, smooth or even continuous. */
export const calibrationLearner: Learner<unknown, Calibration> = {
  async train(data) {
    const values = valuesOf(data.features, data.labels.length);
    const edges = cellEdges(values, data.labels);
    const tallies = tallyFolds(data, values, edges);
    return Array.from({ length: data.foldCount }, (_, fold) => ({
      model: calibrate(edges, tallies.toSpliced(fold, 1)),
      curve: { training: [], validation: [] },
    }));
  },

  async score(models, features, folds) {
    const values = valuesOf(features, folds.length);
    const scores = sharedArray(Float32Array, values.length);
    const cellOf = cellFinder(models[0].edges);
    for (let event = 0; event < values.length; event++)
      scores[event] = models[folds[event]].logits[cellOf(values[event])];
    return scores;
  },

  describe: () => ({ method: "score", summary: "a calibrated score" }),
};
