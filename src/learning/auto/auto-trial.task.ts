import { defineTask } from "../../runtime/task.ts";
import { Threads } from "../../runtime/threads.ts";
import { memoryCache } from "../../runtime/work.ts";
import { indicesBetween, pick } from "../indices.ts";
import type { TrainingSet, TrainingSettings } from "../learner.ts";
import type { NetworkSettings } from "../network/learner.ts";
import { type Contender, loadContender } from "./contenders.ts";

export interface Entry {
  contender: Contender;
  settings: TrainingSettings & NetworkSettings;
}

interface Trial {
  /** As `makeTrialSet` gives it. */
  data: TrainingSet;
  seed: number;
  entries: Entry[];
}

/** Trains one entry on one thread, and gives its logits for the validation events. */
export default defineTask<Trial, Float32Array>("auto-trial", async ({ data, seed, entries }, index) => {
  const { contender, settings } = entries[index];
  const learner = await loadContender(contender);
  const work = { seed, threads: new Threads(1), cache: memoryCache(), progress: () => {} };
  const [{ model }] = await learner.train(data, settings, work);
  const count = data.validation.reduce((sum, flag) => sum + flag, 0);
  const judged = indicesBetween(data.labels.length - count, data.labels.length);
  const features = data.features.map((column) => pick(column, judged));
  return learner.score([model], features, new Uint8Array(count), work);
});
