import { randomStream } from "../../runtime/random.ts";
import { defineTask } from "../../runtime/task.ts";
import type { FoldModel, LearningCurve, TrainingSet } from "../learner.ts";
import { batchSizeFor, descend, planCourse } from "./descent.ts";
import { Exchange, type Meeting } from "./exchange.ts";
import { chooseInputs } from "./inputs.ts";
import type { Shape } from "./plan.ts";
import type { ScheduleSettings } from "./schedule.ts";
import { DenseTrainee } from "./trainee.ts";

export interface NetworkModel extends Shape {
  parameters: Float32Array;
}

interface Training {
  data: TrainingSet;
  settings: ScheduleSettings & { layers: number[]; learningRate: number; priorCount?: number };
  seed: number;
  /** One for each fold. */
  meetings: Meeting[];
}

/** The indices run through the folds for each rank in a crew, so the first are the folds' own. */
export default defineTask<Training, FoldModel<NetworkModel>, LearningCurve>(
  "network-train",
  ({ data, settings, seed, meetings }, index, send) => {
    const [fold, rank] = [index % meetings.length, Math.floor(index / meetings.length)];
    const course = planCourse(data, fold, { ...settings, seed, batchSize: batchSizeFor(data.labels.length) });
    const shape = { inputs: chooseInputs(course.sample.features), layers: settings.layers };
    const exchange = new Exchange(meetings[fold], rank);
    const trainee = new DenseTrainee(shape, course, exchange, randomStream(seed, "network weights", fold));
    const { model: parameters, curve } = descend(trainee, course, settings, (soFar) => rank === 0 && send(soFar));
    return { model: { ...shape, parameters }, curve };
  },
);
