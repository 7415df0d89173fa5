import { joinInto } from "../../events/rows.ts";
import { type Classes, roc } from "../../numerics/ranking.ts";
import { randomStream } from "../../runtime/random.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import type { Work } from "../../runtime/work.ts";
import { type CrossFitted, scoreInFolds } from "../crossfit.ts";
import { foldsOf } from "../folds.ts";
import { gather, permutation } from "../indices.ts";
import { mapClasses, type ScoredPart, thin } from "./thinning.ts";

/** About this many events are scored in all, but at least so many of each class for each feature. */
const [BUDGET, LEAST_EVENTS] = [40_000, 200];
/** The most feature values that are scored at once. */
const BATCH_VALUES = 4_000_000;

/** For each feature, the held-out AUC that is lost when its values are shuffled among the events (Breiman, 2001). */
export async function permutationImportance(
  fitted: CrossFitted,
  classes: Classes<ScoredPart>,
  work: Work,
): Promise<number[]> {
  const features = classes.signal.values.length;
  const wanted = Math.max(LEAST_EVENTS, BUDGET / (2 * features));
  const { signal, background } = mapClasses(classes, (part) =>
    thin(part, part.ids.length / wanted, 1 / part.ids.length),
  );
  const count = signal.ids.length + background.ids.length;
  const columns = signal.values.map((values, at) => joinInto(new Float32Array(count), [values, background.values[at]]));
  const folds = [signal, background].map(({ ids }) => foldsOf(ids, fitted.folding));
  const auc = (logits: Float32Array): number =>
    roc({
      signal: { values: logits.subarray(0, signal.ids.length), weights: signal.weights },
      background: { values: logits.subarray(signal.ids.length), weights: background.weights },
    }).auc;
  const intact = auc(joinInto(new Float32Array(count), [signal.logits, background.logits]));
  const order = permutation(count, randomStream(work.seed, "importance"));

  const losses: number[] = [];
  while (losses.length < features) {
    const first = losses.length;
    const copies = Math.min(features - first, Math.ceil(BATCH_VALUES / (count * features)));
    const values = columns.map((column, feature) => {
      const repeated = joinInto(sharedArray(Float32Array, copies * count), new Array(copies).fill(column));
      const copy = feature - first;
      if (copy >= 0 && copy < copies) gather(column, order, repeated.subarray(copy * count));
      return repeated;
    });
    const allFolds = joinInto(sharedArray(Uint8Array, copies * count), new Array(copies).fill(folds).flat());
    const logits = await scoreInFolds(fitted, values, allFolds, work);
    for (let copy = 0; copy < copies; copy++)
      losses.push(intact - auc(logits.subarray(copy * count, (copy + 1) * count)));
  }
  return losses;
}
