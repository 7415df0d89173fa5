import { sum } from "../../numerics/vectors.ts";
import type { Learner, TrainingSettings } from "../learner.ts";
import { scoreInBlocks } from "../scoring.ts";
import type { BoostingSettings, Forest } from "./forest.ts";
import { objectiveOf } from "./objective.ts";
import scoreTask from "./trees-score.task.ts";
import trainTask, { type CurveNote } from "./trees-train.task.ts";
import { groupSizes, makeWorkshop } from "./workshop.ts";

export type TreeSettings = Pick<TrainingSettings, "trees" | "depth" | "learningRate" | "earlyStopping">;

/** With fewer values than this to add up, another member of a crew would cost more in waiting than it saves. */
const VALUES_A_MEMBER = 500_000;
const LARGE_FOLD = 10_000_000;

function withDefaults({ trees, depth = 5, learningRate = 0.15, earlyStopping = 20 }: TreeSettings): BoostingSettings {
  if (earlyStopping === false) return { trees: trees ?? 200, depth, learningRate, patience: Infinity };
  return { trees: trees ?? 2000, depth, learningRate, patience: earlyStopping };
}

const commonDivisor = (first: number, second: number): number =>
  second ? commonDivisor(second, first % second) : first;

/**
 * Crews on different folds never wait for each other, so there are as many as divide the work evenly. Each needs its
 * own memory, though, so all threads work together on a large fold. Threads that are left over form more crews.
 */
function formCrews(threads: number, folds: number, values: number): { crews: number; members: number } {
  const evenCrews = values < LARGE_FOLD ? commonDivisor(threads, folds) : 1;
  const members = Math.min(threads / evenCrews, Math.ceil(values / VALUES_A_MEMBER));
  return { crews: Math.min(folds, Math.floor(threads / members)), members };
}

export const treeLearner: Learner<TreeSettings, Forest> = {
  async train(data, given, work) {
    const settings = withDefaults(given);
    const sizes = groupSizes(data);
    const [events, features] = [Math.max(...sizes.map(sum)), data.features.length];
    const { crews, members } = formCrews(work.threads.count, data.foldCount, events * features);
    const size = { events, features, depth: settings.depth, members };
    const workshops = Array.from({ length: crews }, () => (members > 1 ? makeWorkshop(size) : undefined));
    const input = { data, settings, groupSizes: sizes, objective: objectiveOf(data), size, workshops };
    const onNote = ({ fold, curve }: CurveNote): void => {
      const done = Math.floor(fold / crews) + curve.training.length / settings.trees;
      work.progress({ stage: "Training trees", fraction: done / Math.ceil(data.foldCount / crews) });
      work.learning?.(fold, curve);
    };
    const outputs = await work.threads[members > 1 ? "team" : "map"](trainTask, input, crews * members, { onNote });
    return sizes.map((_, fold) => outputs[fold % crews][Math.floor(fold / crews)]);
  },

  score: (models, features, folds, { threads }) => scoreInBlocks(scoreTask, { models, features, folds }, threads),

  describe(forests) {
    const trees = Math.round(sum(forests.map(({ sizes }) => sizes.length)) / forests.length);
    return { method: "trees", summary: `${trees} ${trees === 1 ? "tree" : "trees"} of depth ${forests[0].depth}` };
  },
};
