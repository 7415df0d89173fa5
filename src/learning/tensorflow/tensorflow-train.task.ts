import path from "node:path";
import type { LayersModel } from "@tensorflow/tfjs-layers";
import { InputError, messageOf } from "../../runtime/errors.ts";
import { type Random, randomStream } from "../../runtime/random.ts";
import { defineTask } from "../../runtime/task.ts";
import type { FoldModel, LearningCurve, TrainingSet, TrainingSettings } from "../learner.ts";
import { batchSizeFor, descend, setUpTraining, type TrainingSetup } from "../network/descent.ts";
import { chooseInputs, type Input } from "../network/inputs.ts";
import { defaultLayers } from "../network/plan.ts";
import { defaultRate } from "../network/schedule.ts";
import { defaultModel, isUntrained, readModel } from "./architecture.ts";
import type { TensorFlow } from "./bundled.ts";
import { loadTensorFlow } from "./library.ts";
import { Predictor } from "./predictor.ts";
import { TrainableLayers } from "./trainable.ts";

export interface TensorFlowModel {
  /** As JSON. */
  topology: string;
  /** Absent where the model takes the features as they are. */
  inputs?: Input[];
  parameters: Float32Array;
  backend: TensorFlow["backend"];
  summary: string;
}

interface Start {
  model: LayersModel;
  inputs?: Input[];
  learningRate: number;
  /** The validation loss of a model that is already trained. */
  lossToBeat?: number;
}

/** Each operation of TensorFlow.js has a fixed cost, which smaller batches would not repay. */
const LEAST_BATCH = 256;
/** Adam's rates for a model of the user's: one that starts afresh, and one that is already trained. */
const [FRESH_RATE, FINE_TUNING_RATE] = [0.005, 0.0005];

/** TensorFlow.js seeds its initial weights and its dropout masks from Math.random, and has no global seed. */
async function seeded<Value>(random: Random, action: () => Promise<Value>): Promise<Value> {
  const original = Math.random;
  Math.random = () => random.uniform();
  try {
    return await action();
  } finally {
    Math.random = original;
  }
}

async function chooseStart(tensorflow: TensorFlow, setup: TrainingSetup, settings: TrainingSettings): Promise<Start> {
  const { sample, validation, objective } = setup;
  const { model: file, layers = defaultLayers(setup.pool.count), epochs } = settings;
  const inputs = chooseInputs(sample.features);
  if (file === undefined) {
    return {
      model: defaultModel(tensorflow, inputs.length, layers),
      inputs,
      learningRate: defaultRate(sample.features.length, layers),
    };
  }
  const { model, hasWeights } = await readModel(tensorflow, file, sample.features.length);
  if (epochs === 0 && !hasWeights) {
    throw new InputError(`${path.basename(file)} has no weights, so it cannot score. Remove "epochs: 0" to train it.`);
  }
  // A model that was trained on scaled features does not know the raw ones.
  const given = new Predictor(tensorflow, model, undefined);
  const [sampleLoss, lossToBeat] = [sample, validation].map((draws) =>
    objective.loss(draws, given.logits(draws.features, draws.events)),
  );
  if (epochs === 0 || (hasWeights && !isUntrained(model) && sampleLoss < Math.LN2))
    return { model, learningRate: FINE_TUNING_RATE, lossToBeat };
  const standardised = inputs.filter(({ feature }, at) => feature !== inputs[at - 1]?.feature);
  return { model, inputs: standardised, learningRate: FRESH_RATE };
}

interface Training {
  data: TrainingSet;
  settings: TrainingSettings;
  seed: number;
  trustedFolder?: string;
}

async function trainFold(
  tensorflow: TensorFlow,
  setup: TrainingSetup,
  settings: TrainingSettings,
  send: (curve: LearningCurve) => void,
): Promise<FoldModel<TensorFlowModel>> {
  const { model, inputs, learningRate, lossToBeat } = await chooseStart(tensorflow, setup, settings);
  const trainable = new TrainableLayers(new Predictor(tensorflow, model, inputs), setup.objective);
  let fitted: FoldModel<Float32Array> = { model: trainable.average(), curve: { training: [], validation: [] } };
  if (settings.epochs !== 0 && model.trainableWeights.length > 0) {
    const trained = descend(
      trainable,
      setup,
      { ...settings, learningRate: settings.learningRate ?? learningRate },
      send,
    );
    const loss = setup.objective.loss(setup.validation, trainable.logits(trained.model, setup.validation));
    fitted = lossToBeat !== undefined && lossToBeat < loss ? { ...trained, model: fitted.model } : trained;
  }
  const kind = lossToBeat === undefined ? "a" : settings.epochs === 0 ? "a pretrained" : "a fine-tuned";
  const summary = `${kind} TensorFlow.js model of ${model.countParams().toLocaleString("en-US")} parameters`;
  const topology = JSON.stringify(model.toJSON(null, false));
  model.dispose();
  const { backend } = tensorflow;
  return { model: { topology, inputs, parameters: fitted.model, backend, summary }, curve: fitted.curve };
}

export default defineTask<Training, FoldModel<TensorFlowModel>, LearningCurve>(
  "tensorflow-train",
  async ({ data, settings, seed, trustedFolder }, fold, send) => {
    const tensorflow = await loadTensorFlow(trustedFolder);
    // Plain Adam gains less than `method: network` from a large batch, so it takes that of a quarter of the events.
    const batchSize = Math.max(LEAST_BATCH, batchSizeFor(data.labels.length / 4));
    const setup = setUpTraining(data, fold, { seed, batchSize });
    try {
      return await seeded(randomStream(seed, "tensorflow", fold), () => trainFold(tensorflow, setup, settings, send));
    } catch (error) {
      if (error instanceof InputError || settings.model === undefined) throw error;
      const remedy = tensorflow.backend === "wasm" ? "Change that layer, or install tfjs-node." : "Change that layer.";
      const cause = messageOf(error).split("\n")[0];
      throw new InputError(
        `${path.basename(settings.model)} cannot run on ${tensorflow.backend} (${cause}). ${remedy}`,
      );
    }
  },
);
