import { MemoryLayout } from "../../runtime/kernels.ts";
import { defineTask, oncePerJob } from "../../runtime/task.ts";
import { CHUNK } from "../network/plan.ts";
import { heldOutIn, type Scoring } from "../scoring.ts";
import { planSoftmax, Softmax, type SoftmaxModel } from "./softmax.ts";

interface SoftmaxScoring extends Omit<Scoring<SoftmaxModel>, "logits"> {
  /** By event and then class. It is shared, and filled block by block. */
  probabilities: Float32Array;
}

const networksOf = oncePerJob(({ models }: SoftmaxScoring) => {
  const layout = new MemoryLayout();
  const plans = models.map((model) => planSoftmax(layout, model));
  const memory = layout.allocate("The network");
  return models.map(({ parameters }, fold) => {
    const network = new Softmax(memory, plans[fold]);
    network.hidden.parameters.set(parameters);
    return network;
  });
});

/** Scores one block of events. */
export default defineTask<SoftmaxScoring, void>("softmax-score", (scoring, block) => {
  const { features, probabilities, models } = scoring;
  const { classes } = models[0];
  networksOf(scoring).forEach((network, fold) => {
    const { outputs, columns } = network;
    const events = heldOutIn(scoring, fold, block);
    for (let start = 0; start < events.length; start += CHUNK) {
      network.forward(features, events, start);
      for (let at = 0; at < Math.min(CHUNK, events.length - start); at++) {
        const first = events[start + at] * classes;
        for (let own = 0; own < classes; own++) probabilities[first + own] = outputs[at * columns + own];
      }
    }
  });
});
