import { sum } from "../../numerics/vectors.ts";
import { randomStream } from "../../runtime/random.ts";
import type { Work } from "../../runtime/work.ts";
import type { TrainingSet, TrainingSettings } from "../learner.ts";
import { Objective, priorCountFor } from "../network/objective.ts";
import trialTask, { type Entry } from "./auto-trial.task.ts";
import { type Contender, settingsFor } from "./contenders.ts";
import { makeTrialSet } from "./trial-set.ts";

export interface Verdict {
  chosen: Contender;
  /** A clause for people, beginning "chosen over". */
  reason: string;
}

/** Fewer validation events than this would choose at random. */
const LEAST_JUDGED_EVENTS = 50;
/** The trees of a trial take steps twice as long, and so half the time, for nearly the same loss. */
const TRIAL_TREES = { learningRate: 0.2, earlyStopping: 10 };
/** A network that is going to win is mostly ahead after seeing this many events. */
const FIRST_LOOK_EVENTS = 150_000;

function treesEntry(settings: TrainingSettings): Entry {
  const { learningRate, earlyStopping, trees } = settings;
  const untuned = [learningRate, earlyStopping, trees].every((setting) => setting === undefined);
  return { contender: "trees", settings: untuned ? { ...settings, ...TRIAL_TREES } : settings };
}

/**
 * Compares each event's term of the two losses. Trees must lead by a standard error: where the events cannot tell,
 * the smooth model is the likelier to be right.
 */
function judge(terms: Record<Contender, Float64Array>): Verdict {
  const leads = terms.network.map((term, at) => term - terms.trees[at]);
  const lead = sum(leads);
  const error = Math.sqrt(sum(leads.map((part) => (part - lead / leads.length) ** 2)));
  const [trees, network] = [terms.trees, terms.network].map((ofOne) => sum(ofOne).toPrecision(4));
  if (lead > error)
    return { chosen: "trees", reason: `chosen over a network by a trial loss of ${trees} against ${network}` };
  const grounds = lead < 0 ? "by a trial loss of" : "on a trial loss equal within its error,";
  return { chosen: "network", reason: `chosen over trees ${grounds} ${network} against ${trees}` };
}

/** Tries both on a sample. The network gets a short run beside the trees, and a full one only if it is then behind. */
export async function holdTrial(full: TrainingSet, settings: TrainingSettings, work: Work): Promise<Verdict> {
  const { seed, threads } = work;
  const data = makeTrialSet(full, randomStream(seed, "trial"));
  const trainingCount = data.validation.filter((flag) => !flag).length;
  const judged = { labels: data.labels.subarray(trainingCount), weights: data.weights.subarray(trainingCount) };
  if (judged.labels.length < LEAST_JUDGED_EVENTS) {
    return { chosen: "network", reason: "chosen over trees because the events are too few for a trial" };
  }
  // Sampling evens out the weights, so the loss is the one that suits the full data.
  const priorCount = priorCountFor(full, 0);
  const attempt = async (...entries: Entry[]): Promise<Float64Array[]> => {
    const logits = await threads.map(trialTask, { data, seed, entries }, entries.length);
    return logits.map((ofEntry) => new Objective(priorCount).terms(judged, ofEntry));
  };

  const whole: Entry = { contender: "network", settings: { ...settingsFor("network", settings), priorCount } };
  const epochs = Math.max(2, FIRST_LOOK_EVENTS / trainingCount);
  const isShort = epochs >= (settings.epochs ?? Number.POSITIVE_INFINITY);
  const first = isShort ? whole : { ...whole, settings: { ...whole.settings, epochs } };
  const [trees, network] = await attempt(treesEntry(settings), first);
  const verdict = judge({ trees, network });
  return isShort || verdict.chosen === "network" ? verdict : judge({ trees, network: (await attempt(whole))[0] });
}
