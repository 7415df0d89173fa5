import { InputError } from "../../runtime/errors.ts";
import { defineTask } from "../../runtime/task.ts";
import { heldOutIn, type Scoring } from "../network/scoring.ts";
import { loadTensorFlow } from "./library.ts";
import { Predictor } from "./predictor.ts";
import type { TensorFlowModel } from "./tensorflow-train.task.ts";

/** Scores one block of events. */
export default defineTask<Scoring<TensorFlowModel>, void>("tensorflow-score", async (scoring, block) => {
  const { models, features, folds, logits } = scoring;
  // A saved model may come from a stranger, so it never names a folder to load code from.
  const tensorflow = await loadTensorFlow(undefined);
  for (const [fold, { topology, inputs, parameters }] of models.entries()) {
    const events = heldOutIn(folds, fold, block);
    const model = await tensorflow.layers.models.modelFromJSON(JSON.parse(topology));
    const predictor = new Predictor(tensorflow, model, inputs);
    predictor.writeWeights(parameters);
    const scores = predictor.logits(features, events);
    model.dispose();
    if (scores.some(Number.isNaN)) {
      const remedy = "A pretrained model takes the features as they are: fill or cut their missing values.";
      throw new InputError(`The TensorFlow.js model scores some events as NaN. ${remedy}`);
    }
    for (let at = 0; at < events.length; at++) logits[events[at]] = scores[at];
  }
});
