import { InputError } from "../../runtime/errors.ts";
import { type Random, randomStream } from "../../runtime/random.ts";
import type { FoldModel, LearningCurve, TrainingSet } from "../learner.ts";
import { batches } from "./batches.ts";
import { NetworkObjective, priorCountFor } from "./objective.ts";
import { type CompactDraws, compact, type Draws, type EventPool, eventPoolsOf } from "./sampling.ts";
import { Schedule, type ScheduleSettings, type StepSettings } from "./schedule.ts";

/** A model that learns by gradient steps. */
export interface Trainable {
  /** The steps after which its rate should fall, where the usual number does not suit it. */
  readonly steadySteps?: number;
  step(batch: Draws, stepSettings: StepSettings): void;
  /** The mean of the parameters over the steps since the last call, or the present ones if there were none. */
  average(): Float32Array;
  logits(parameters: Float32Array, draws: Draws): Float32Array;
}

/** What one fold's model learns from, and how. */
export interface TrainingSetup {
  pool: EventPool;
  /** A few thousand training events, which set the inputs' scales and give the training curve. */
  sample: CompactDraws;
  validation: Draws;
  objective: NetworkObjective;
  batchSize: number;
  random: Random;
}

const SAMPLE_EVENTS = 4096;
export const MOST_VALIDATION_EVENTS = 65_536;

/** More events afford a less noisy step, which also gives more threads a part in it. */
export const batchSizeFor = (eventCount: number): number =>
  Math.min(Math.max(2 ** Math.round(Math.log2(Math.sqrt(eventCount) / 2)), 128), 1024);

interface SetupOptions {
  seed: number;
  batchSize: number;
  priorCount?: number;
}

export function setUpTraining(data: TrainingSet, fold: number, options: SetupOptions): TrainingSetup {
  const { seed, batchSize, priorCount = priorCountFor(data, fold) } = options;
  const random = randomStream(seed, "network batches", fold);
  const { training: pool, validation } = eventPoolsOf(data, fold);
  const sample = pool.atMost(SAMPLE_EVENTS, random);
  const validationCount = Math.round(Math.min(Math.max(pool.count / 32, 16_384), MOST_VALIDATION_EVENTS));
  return {
    pool,
    sample: compact(sample),
    validation: compact(validation.atMost(validationCount, random)),
    objective: new NetworkObjective(priorCount),
    batchSize,
    random,
  };
}

/** Trains in rounds, and gives the round's mean parameters that did best on the validation events. */
export function descend(
  trainable: Trainable,
  setup: TrainingSetup,
  settings: ScheduleSettings & { learningRate: number },
  onRound: (curve: LearningCurve) => void,
): FoldModel<Float32Array> {
  const { pool, sample, validation, objective, batchSize } = setup;
  const crossEntropy = new NetworkObjective();
  const curve: LearningCurve = { training: [], validation: [] };
  let model = trainable.average();
  if (pool.count === 0) return { model, curve };
  const schedule = new Schedule(settings, pool.count / batchSize, trainable.steadySteps);
  const stream = batches(pool, batchSize, setup.random);
  while (!schedule.finished) {
    for (const stepSettings of schedule.round()) trainable.step(stream.next().value, stepSettings);
    const parameters = trainable.average();
    if (!parameters.every(Number.isFinite)) {
      throw new InputError('The training diverged. Lower "learning_rate", or leave it out.');
    }
    const logits = trainable.logits(parameters, validation);
    const loss = objective.loss(validation, logits);
    if (schedule.record(loss)) model = parameters;
    curve.training.push(crossEntropy.loss(sample, trainable.logits(parameters, sample)));
    if (logits.length > 0)
      curve.validation.push(objective.isCrossEntropy ? loss : crossEntropy.loss(validation, logits));
    onRound(curve);
  }
  return { model, curve };
}
