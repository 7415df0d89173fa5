import { joinInto, lengthOf } from "../../events/rows.ts";
import { sum } from "../../numerics/vectors.ts";
import { view } from "../../runtime/kernels.ts";
import type { FoldModel, LearningCurve } from "../learner.ts";
import { type FoldJob, loadFold, type TeamMember } from "./fold-data.ts";
import { type BoostingSettings, type DecisionTree, Grower } from "./grower.ts";

/** Boosted trees, whose leaf values add up to a logit. kernels/layout.ts says what a split is. */
export interface Forest {
  depth: number;
  /** Each feature's table of bin edges. */
  edges: Float32Array;
  /** The number of splits in each tree, which has one more leaf. */
  sizes: Uint8Array;
  splits: Int32Array;
  values: Float32Array;
}

function makeForest(trees: DecisionTree[], edges: Float32Array, depth: number): Forest {
  const [splits, values] = [trees.map((tree) => tree.splits), trees.map((tree) => tree.values)];
  return {
    depth,
    edges,
    sizes: Uint8Array.from(values, (leaves) => leaves.length - 1),
    splits: joinInto(new Int32Array(lengthOf(splits)), splits),
    values: joinInto(new Float32Array(lengthOf(values)), values),
  };
}

/** Trains one fold's forest (Friedman, 2001), and keeps the trees up to the least validation loss. */
export function boost(
  member: TeamMember,
  job: FoldJob,
  settings: BoostingSettings,
  onRound: (curve: LearningCurve) => void,
): FoldModel<Forest> {
  const data = loadFold(member, job);
  const edges = view(member.buffers.memory, member.buffers.edges).slice();
  const grower = new Grower(member, data, settings);
  const advance = (): number[] => {
    const losses = grower.advance();
    return [sum(losses.slice(0, data.trainingChunks)), sum(losses.slice(data.trainingChunks))];
  };
  // Losses are scaled to be ln 2 before the first tree. With equal classes, that makes them the mean cross-entropy.
  const starts = advance();
  const validates = starts[1] > 0;

  const trees: DecisionTree[] = [];
  const curve: LearningCurve = { training: [], validation: [] };
  let best = { trees: 0, loss: Math.LN2 };
  while (trees.length < settings.trees && trees.length - best.trees < settings.patience) {
    trees.push(grower.grow());
    const [training, loss] = advance().map((total, part) => (total / starts[part]) * Math.LN2);
    curve.training.push(training);
    if (validates) curve.validation.push(loss);
    if (!validates || loss < best.loss) best = { trees: trees.length, loss };
    onRound(curve);
  }
  return { model: makeForest(trees.slice(0, best.trees), edges, settings.depth), curve };
}
