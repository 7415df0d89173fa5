// The shares of many components from one network, whose outputs they are. An event that several components hold teaches
// it all their shares at once, as the quotients of its weights.
import { joinInto } from "../events/rows.ts";
import { type Folding, foldsOf, validationOf } from "../learning/folds.ts";
import type { TrainingSettings } from "../learning/learner.ts";
import type { SoftmaxModel } from "../learning/softmax/softmax.ts";
import scoreTask from "../learning/softmax/softmax-score.task.ts";
import trainTask from "../learning/softmax/softmax-train.task.ts";
import { sum } from "../numerics/vectors.ts";
import { sharedArray } from "../runtime/shared-array.ts";
import type { Work } from "../runtime/work.ts";
import { type EventSet, equalWeightsIn, type Pool, thin } from "./pools.ts";
import type { Shares } from "./shares.ts";

export interface JointNetwork {
  folding: Folding;
  /** For each fold, trained without its events. */
  models: SoftmaxModel[];
}

/** The training never sees more events than this, so further ones are not copied. */
const MOST_EVENTS = 1_000_000;
/** The cross-entropy has no minimum where negative weights prevail. The classifiers of two classes guard against that. */
const MOST_NEGATIVE = 0.01;
const BLOCK = 8192;

export function suitsJointNetwork(pools: readonly Pool[], { method, ensemble = 1 }: TrainingSettings): boolean {
  if (method !== "network" || ensemble > 1) return false;
  return pools.every(({ members }) =>
    members.every(({ weights }) => {
      let negative = 0;
      for (let event = 0; event < weights.length; event++) if (weights[event] < 0) negative -= weights[event];
      return negative <= MOST_NEGATIVE;
    }),
  );
}

export async function trainJointNetwork(
  pools: readonly Pool[],
  classes: number,
  settings: TrainingSettings & { folds: number },
  work: Work,
): Promise<JointNetwork> {
  const totals = pools.map(equalWeightsIn);
  const isLarge = sum(totals.map(({ length }) => length)) > MOST_EVENTS;
  const draws = thin(pools, totals, isLarge ? MOST_EVENTS : Infinity);
  const count = sum(draws.map(({ rows }) => rows.length));
  const features = pools[0].values.map(() => sharedArray(Float32Array, count));
  const weights = sharedArray(Float32Array, count * classes);
  let first = 0;
  for (const [pool, { rows, weights: raised }] of draws.entries()) {
    const { values, members } = pools[pool];
    for (const [feature, column] of values.entries()) {
      for (let at = 0; at < rows.length; at++) features[feature][first + at] = column[rows[at]];
    }
    for (const { component, weights: own } of members) {
      for (let at = 0; at < rows.length; at++) {
        weights[(first + at) * classes + component] = (own[rows[at]] * raised[at]) / totals[pool][rows[at]];
      }
    }
    first += rows.length;
  }
  const ids = joinInto(
    new Uint32Array(count),
    draws.map(({ rows }, pool) => rows.map((row) => pools[pool].ids[row])),
  );
  const folding = { seed: work.seed, count: settings.folds };
  const data = {
    features,
    classes,
    weights,
    // A single model sees every event.
    folds: folding.count > 1 ? foldsOf(ids, folding) : sharedArray(Uint8Array, count).fill(1),
    validation: settings.earlyStopping === false ? sharedArray(Uint8Array, count) : validationOf(ids, folding),
  };
  work.progress({ stage: `Training one network for ${classes} components` });
  return { folding, models: await work.threads.map(trainTask, { data, settings, seed: work.seed }, folding.count) };
}

/** The shares of any events, by the model of the fold that is `foldShift` after each one's own. */
export async function jointShares(
  { folding, models }: JointNetwork,
  { ids, values }: EventSet,
  foldShift: number,
  { threads }: Work,
): Promise<Shares> {
  const folds = foldsOf(ids, folding);
  if (foldShift > 0) folds.set(folds.map((fold) => (fold + foldShift) % folding.count));
  const probabilities = sharedArray(Float32Array, ids.length * models[0].classes);
  const scoring = { models, features: values, folds, blockSize: BLOCK, probabilities };
  await threads.map(scoreTask, scoring, Math.ceil(ids.length / BLOCK));
  return probabilities;
}
