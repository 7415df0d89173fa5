import { defineTask } from "../../runtime/task.ts";
import { gatherInto } from "../indices.ts";
import type { Learner } from "../learner.ts";
import { heldOutIn, type Scoring, scoreInBlocks } from "../scoring.ts";
import { signalLogit } from "./model.ts";
import type { XgboostForest } from "./xgboost.ts";

/** The events that go down a tree together. Their steps do not wait for each other, and their values stay in the cache. */
const BATCH = 256;

/** Moves each event one level down. XGBoost compares in single precision, and a value at the threshold goes right. */
function descend({ features, values, children }: XgboostForest, inputs: Float32Array, nodes: Int32Array): void {
  for (let row = 0; row < BATCH; row++) {
    const node = nodes[row];
    const value = inputs[features[node] * BATCH + row];
    const threshold = values[node];
    nodes[row] = children[3 * node + 2 - 2 * Number(value < threshold) - Number(value >= threshold)];
  }
}

/** Scores one block of events. */
const task = defineTask<Scoring<XgboostForest>, void>("xgboost-score", (scoring, block) => {
  const { features, logits } = scoring;
  const [forest] = scoring.models;
  const { trees, values, starts, signal, placeholder } = forest;
  const outputs = starts.length;
  const inputs = new Float32Array(features.length * BATCH);
  const nodes = new Int32Array(BATCH);
  const margins = new Float64Array(outputs * BATCH);
  const all = heldOutIn(scoring, 0, block);
  for (let first = 0; first < all.length; first += BATCH) {
    const events = all.subarray(first, first + BATCH);
    for (const [feature, column] of features.entries()) gatherInto(column, events, inputs.subarray(feature * BATCH));
    for (let at = 0; at < inputs.length; at++) if (inputs[at] === placeholder) inputs[at] = Number.NaN;
    for (let at = 0; at < margins.length; at++) margins[at] = starts[at % outputs];
    for (const { root, depth, output } of trees) {
      nodes.fill(root);
      for (let level = 0; level < depth; level++) descend(forest, inputs, nodes);
      for (let row = 0; row < BATCH; row++) margins[row * outputs + output] += values[nodes[row]];
    }
    for (let row = 0; row < events.length; row++)
      logits[events[row]] = signalLogit(margins, row * outputs, outputs, signal);
  }
});

export default task;

export const xgboostScoring: Pick<Learner<never, XgboostForest>, "score"> = {
  score: (models, features, folds, { threads }) => scoreInBlocks(task, { models, features, folds }, threads),
};
