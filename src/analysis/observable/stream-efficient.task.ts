import type { Numbers } from "../../events/columns.ts";
import { defineReducer } from "../../events/reducer.ts";
import scoreTask, { type Mimicry } from "../../learning/basis/basis-score.task.ts";
import { type Folding, foldsOf } from "../../learning/folds.ts";
import type { NetworkModel } from "../../learning/network/network-train.task.ts";
import { scoreInBlocks } from "../../learning/scoring.ts";
import type { UnweightedEvents } from "../../learning/training-set.ts";
import { Threads } from "../../runtime/threads.ts";

/** All that turns an event and its plain logit into its efficient score. */
export interface Projection {
  folding: Folding;
  models: readonly NetworkModel[];
  mimicries: Mimicry[];
  odds: number;
  width: number;
}

export const efficientScores = (
  { folding, ...given }: Projection,
  { values, ids }: UnweightedEvents,
  plain: Numbers,
  threads: Threads,
): Promise<Float32Array> =>
  scoreInBlocks(scoreTask, { ...given, features: values, plain, folds: foldsOf(ids, folding) }, threads);

/** Of the two attached arrays, it reads the plain logits from the first and writes the efficient scores to the second. */
export default defineReducer<Projection, null>("stream-efficient", {
  start: () => null,
  async add(_, block, projection) {
    const [plain, scores] = block.attached;
    scores.set(await efficientScores(projection, block, plain, new Threads(1)));
  },
  merge: () => null,
});
