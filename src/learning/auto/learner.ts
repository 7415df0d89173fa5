import { randomStream } from "../../runtime/random.ts";
import type { Work } from "../../runtime/work.ts";
import type { Learner, ModelDescription, TrainingSet, TrainingSettings } from "../learner.ts";
import { Objective, priorCountFor } from "../network/objective.ts";
import trialTask, { type Entry } from "./auto-trial.task.ts";
import { type Contender, loadContender, settingsFor } from "./contenders.ts";
import { makeTrialSet } from "./trial-set.ts";

export interface AutoModel {
  chosen: Contender;
  model: unknown;
  description: ModelDescription;
}

/** Each one's loss on the trial's validation events. */
type Losses = Record<Contender, number>;

/** The trees of a trial take steps twice as long, and so half the time, for nearly the same loss. */
const TRIAL_TREES = { learningRate: 0.2, earlyStopping: 10 };
/** A network that is going to win is mostly ahead after seeing this many events. */
const FIRST_LOOK_EVENTS = 150_000;

function treesEntry(settings: TrainingSettings): Entry {
  const { learningRate, earlyStopping, trees } = settings;
  const untuned = [learningRate, earlyStopping, trees].every((setting) => setting === undefined);
  return { contender: "trees", settings: untuned ? { ...settings, ...TRIAL_TREES } : settings };
}

/** Tries both on a sample. The network gets a short run beside the trees, and a full one only if it is then behind. */
async function holdTrial(full: TrainingSet, settings: TrainingSettings, { seed, threads }: Work): Promise<Losses> {
  const data = makeTrialSet(full, randomStream(seed, "trial"));
  const trainingCount = data.validation.filter((flag) => !flag).length;
  const judged = { labels: data.labels.subarray(trainingCount), weights: data.weights.subarray(trainingCount) };
  // Sampling evens out the weights, so the loss is the one that suits the full data.
  const priorCount = priorCountFor(full, 0);
  const objective = new Objective(priorCount);
  const attempt = async (...entries: Entry[]): Promise<number[]> => {
    const logits = await threads.map(trialTask, { data, seed, entries }, entries.length);
    return logits.map((ofEntry) => objective.loss(judged, ofEntry));
  };

  const whole: Entry = { contender: "network", settings: { ...settingsFor("network", settings), priorCount } };
  const epochs = Math.max(2, FIRST_LOOK_EVENTS / trainingCount);
  const isShort = epochs >= (settings.epochs ?? Number.POSITIVE_INFINITY);
  const first = isShort ? whole : { ...whole, settings: { ...whole.settings, epochs } };
  const [trees, network] = await attempt(treesEntry(settings), first);
  return { trees, network: isShort || network < trees ? network : (await attempt(whole))[0] };
}

function explain(chosen: Contender, losses: Losses): string {
  const [other, name] = chosen === "trees" ? (["network", "a network"] as const) : (["trees", "trees"] as const);
  const [own, theirs] = [losses[chosen], losses[other]].map((loss) => loss.toPrecision(4));
  return `chosen over ${name} by a trial loss of ${own} against ${theirs}`;
}

/** The better of trees and a network for the data. */
export const autoLearner: Learner<TrainingSettings, AutoModel> = {
  async train(data, settings, work) {
    work.progress({ stage: "Trying trees and a network" });
    const losses = await holdTrial(data, settings, work);
    const chosen = losses.network < losses.trees ? "network" : "trees";
    const learner = await loadContender(chosen);
    const trained = await learner.train(data, settingsFor(chosen, settings), work);
    const { summary } = learner.describe(trained.map(({ model }) => model));
    const description = { method: chosen, summary: `${summary}, ${explain(chosen, losses)}` } as const;
    return trained.map(({ model, curve }) => ({ model: { chosen, model, description }, curve }));
  },

  async score(models, features, folds, work) {
    const learner = await loadContender(models[0].chosen);
    const inner = models.map(({ model }) => model);
    return learner.score(inner, features, folds, work);
  },

  describe: ([{ description }]) => description,
};
