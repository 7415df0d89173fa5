import { InputError } from "../../runtime/errors.ts";
import { defineTask } from "../../runtime/task.ts";
import { requireNoneMissing } from "../outside/model.ts";
import { heldOutIn, type Scoring } from "../scoring.ts";
import { loadTensorFlow } from "./library.ts";
import { Predictor } from "./predictor.ts";
import type { TensorFlowModel } from "./tensorflow-train.task.ts";

type Input = Scoring<TensorFlowModel> & { trustedFolder?: string };

/** Scores one block of events. */
export default defineTask<Input, void>("tensorflow-score", async (scoring, block) => {
  const { models, features, logits, trustedFolder } = scoring;
  const tensorflow = await loadTensorFlow(trustedFolder);
  for (const [fold, { topology, inputs, parameters }] of models.entries()) {
    const events = heldOutIn(scoring, fold, block);
    if (!inputs) requireNoneMissing(features, events, "a pretrained model");
    const model = await tensorflow.layers.models.modelFromJSON(JSON.parse(topology));
    const predictor = new Predictor(tensorflow, model, inputs);
    predictor.writeWeights(parameters);
    const scores = predictor.logits(features, events);
    model.dispose();
    if (scores.some(Number.isNaN)) {
      const remedy = "A pretrained model takes the features as they are, so cut any that are infinite.";
      throw new InputError(`The TensorFlow.js model scores some events as NaN. ${remedy}`);
    }
    for (let at = 0; at < events.length; at++) logits[events[at]] = scores[at];
  }
});
