import { BinFinder } from "../../numerics/histogram.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import { equalCountEdges } from "../edges.ts";
import { evenlySpaced, indicesBetween, pick } from "../indices.ts";
import type { Features, Learner, TrainingSet } from "../learner.ts";
import { type BinRange, logitOf, mergeAlike, slopedLogits } from "./merging.ts";

/** A logit for each bin of the score, and one more for a missing score. All folds have the same bins. */
export interface ScoreCalibration {
  edges: Float64Array;
  logits: Float32Array;
}

const BINS = 1024;
/** The bins' edges come from at most this many events of each class. */
const SAMPLE_SIZE = 65_536;

/** A missing value has the bin after the last. */
function binFinder(edges: Float64Array): (value: number) => number {
  const finder = new BinFinder(edges);
  return (value) => (Number.isNaN(value) ? edges.length - 1 : finder.find(value));
}

const valuesOf = ([score]: Features, count: number): Float32Array => pick(score, indicesBetween(0, count));

function binEdges(values: Float32Array, labels: Uint8Array): Float64Array {
  const signalCount = labels.indexOf(0);
  const sample = [values.subarray(0, signalCount), values.subarray(signalCount)].flatMap((ofClass) => [
    ...pick(ofClass, evenlySpaced(ofClass.length, SAMPLE_SIZE)),
  ]);
  return Float64Array.of(...equalCountEdges(Float32Array.from(sample), BINS), Infinity);
}

/** For each fold, and in it each bin and class, the sums of w and w² of the events that the fold holds out. */
function sumFolds(
  { labels, weights, folds, foldCount }: TrainingSet,
  values: Float32Array,
  edges: Float64Array,
): Float64Array[] {
  const weightSums = Array.from({ length: foldCount + 1 }, () => new Float64Array(4 * edges.length));
  const binOf = binFinder(edges);
  for (let event = 0; event < values.length; event++) {
    const sums = weightSums[folds[event]];
    const place = 4 * binOf(values[event]) + 2 * labels[event];
    sums[place] += weights[event];
    sums[place + 1] += weights[event] * weights[event];
  }
  return weightSums;
}

function calibrate(edges: Float64Array, weightSums: Float64Array[]): ScoreCalibration {
  const total = (place: number): number => weightSums.reduce((sum, sums) => sum + sums[place], 0);
  const bins = Array.from(
    edges,
    (_, bin): BinRange => ({
      first: bin,
      end: bin + 1,
      classes: [4 * bin, 4 * bin + 2].map((place) => ({ sum: total(place), squares: total(place + 1) })),
    }),
  );
  const ranges = mergeAlike(bins.slice(0, -1));
  const missing = bins[bins.length - 1];
  const isMet = missing.classes.some(({ sum }) => sum > 0);
  const missingLogit = isMet ? logitOf([missing, ...ranges], 0) : 0;
  return { edges, logits: Float32Array.of(...slopedLogits(ranges, bins), missingLogit) };
}

/** Learns the ratio of the densities of one feature. It need not be monotonic, smooth or even continuous. */
export const calibrationLearner: Learner<unknown, ScoreCalibration> = {
  async train(data) {
    const values = valuesOf(data.features, data.labels.length);
    const edges = binEdges(values, data.labels);
    const weightSums = sumFolds(data, values, edges);
    return Array.from({ length: data.foldCount }, (_, fold) => ({
      model: calibrate(edges, weightSums.toSpliced(fold, 1)),
      curve: { training: [], validation: [] },
    }));
  },

  async score(models, features, folds) {
    const values = valuesOf(features, folds.length);
    const scores = sharedArray(Float32Array, values.length);
    const binOf = binFinder(models[0].edges);
    for (let event = 0; event < values.length; event++)
      scores[event] = models[folds[event]].logits[binOf(values[event])];
    return scores;
  },

  describe: () => ({ method: "score", summary: "a calibrated score" }),
};
