import { type CrossFitted, crossFit, scoreInFolds } from "../learning/crossfit.ts";
import { foldsOf } from "../learning/folds.ts";
import { pick } from "../learning/indices.ts";
import type { TrainingSettings } from "../learning/learner.ts";
import type { TrainingClasses } from "../learning/training-set.ts";
import type { Work } from "../runtime/work.ts";
import { type Calibration, calibrate, calibrated } from "./calibration.ts";
import type { WeightedColumn } from "./histograms.ts";
import { type Draw, drawnEvents, type EventSet, type Pool } from "./pools.ts";

/** A calibrated classifier, which estimates ln(p_first / p_second). */
export interface Contrast {
  fitted: CrossFitted;
  calibration: Calibration;
}

/** The events of each class, as a draw from each pool. */
export interface Sides {
  first: Draw[];
  second: Draw[];
}

export const classesOf = (pools: readonly Pool[], { first, second }: Sides): TrainingClasses => ({
  signal: drawnEvents(pools, first),
  background: drawnEvents(pools, second),
});

/** Trains and calibrates a classifier, and gives its held-out estimate for every event of the pools. */
export async function learnContrast(
  pools: readonly Pool[],
  sides: Sides,
  settings: TrainingSettings,
  work: Work,
): Promise<{ contrast: Contrast; logRatios: Float32Array[] }> {
  const fitted = await crossFit(classesOf(pools, sides), settings, work);
  const logits: Float32Array[] = [];
  for (const pool of pools) logits.push(await logitsOf(fitted, pool, 0, work));
  const calibration = calibrate(valuesOf(sides.first, logits), valuesOf(sides.second, logits));
  return { contrast: { fitted, calibration }, logRatios: logits.map((own) => calibrated(calibration, own)) };
}

/** The drawn events' part of some values that are given for all of each pool. */
export const valuesOf = (draws: readonly Draw[], values: readonly Float32Array[]): WeightedColumn[] =>
  draws.map(({ rows, weights }, pool) => ({
    values: rows.length === values[pool].length ? values[pool] : pick(values[pool], rows),
    weights,
  }));

/** The estimate for any events, by the model of the fold that is `foldShift` after each one's own. */
export const logRatiosOf = async (
  contrast: Contrast,
  events: EventSet,
  foldShift: number,
  work: Work,
): Promise<Float32Array> => calibrated(contrast.calibration, await logitsOf(contrast.fitted, events, foldShift, work));

function logitsOf(
  fitted: CrossFitted,
  { ids, values }: EventSet,
  foldShift: number,
  work: Work,
): Promise<Float32Array> {
  const folds = foldsOf(ids, fitted.folding);
  if (foldShift > 0) folds.set(folds.map((fold) => (fold + foldShift) % fitted.folding.count));
  return scoreInFolds(fitted, values, folds, work);
}
