import { randomStream } from "../../runtime/random.ts";
import { defineTask } from "../../runtime/task.ts";
import type { FoldModel, LearningCurve, TrainingSet } from "../learner.ts";
import { batchSizeFor, descend, setUpTraining } from "./descent.ts";
import { chooseInputs } from "./inputs.ts";
import type { NetworkShape } from "./plan.ts";
import { AllGather, type Reduction } from "./reduction.ts";
import type { ScheduleSettings } from "./schedule.ts";
import { TrainableDense } from "./trainable.ts";

export interface NetworkModel extends NetworkShape {
  parameters: Float32Array;
}

interface Training {
  data: TrainingSet;
  settings: ScheduleSettings & { layers: number[]; learningRate: number; priorCount?: number };
  seed: number;
  /** One for each fold. */
  reductions: Reduction[];
}

/** The indices run through the folds for each rank in a team, so the first are the folds' own. */
export default defineTask<Training, FoldModel<NetworkModel>, LearningCurve>(
  "network-train",
  ({ data, settings, seed, reductions }, index, send) => {
    const [fold, rank] = [index % reductions.length, Math.floor(index / reductions.length)];
    const setup = setUpTraining(data, fold, { ...settings, seed, batchSize: batchSizeFor(data.labels.length) });
    const shape = { inputs: chooseInputs(setup.sample.features), layers: settings.layers };
    const allGather = new AllGather(reductions[fold], rank);
    const trainable = new TrainableDense(shape, setup, allGather, randomStream(seed, "network weights", fold));
    const { model: parameters, curve } = descend(trainable, setup, settings, (soFar) => rank === 0 && send(soFar));
    return { model: { ...shape, parameters }, curve };
  },
);
