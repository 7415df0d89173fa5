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
/** A network that is going to win is mostly ahead after this many epochs, or after seeing this many events. */
const [SHORT_EPOCHS, SHORT_EVENTS] = [2, 150_000];
/** A trial trains on this share of all the events, or on so many if that is more. */
const [TRIAL_SHARE, LEAST_TRIAL_EVENTS] = [1 / 40, 30_000];
/** Large samples get a glance first, which settles the matter if the network leads by this many standard errors. */
const GLANCE = { fromEvents: 250_000, fromValues: 2_500_000, events: 6000, epochs: 6, errors: 2 };

/** Each one's loss, how far the trees lead, and the standard error of that. */
interface Standing extends Record<Contender, number> {
  lead: number;
  error: number;
}

function treesEntry(settings: TrainingSettings): Entry {
  const { learningRate, earlyStopping, trees } = settings;
  const untuned = [learningRate, earlyStopping, trees].every((setting) => setting === undefined);
  return { contender: "trees", settings: untuned ? { ...settings, ...TRIAL_TREES } : settings };
}

/** Takes each event's term of the two losses. */
function compare(trees: Float64Array, network: Float64Array): Standing {
  const leads = network.map((term, at) => term - trees[at]);
  const lead = sum(leads);
  const error = Math.sqrt(sum(leads.map((part) => (part - lead / leads.length) ** 2)));
  return { trees: sum(trees), network: sum(network), lead, error };
}

/** Trees must lead by a standard error: where the events cannot tell, the smooth model is the likelier to be right. */
function judge({ lead, error, ...losses }: Standing): Verdict {
  const [trees, network] = [losses.trees, losses.network].map((loss) => loss.toPrecision(4));
  if (lead > error) {
    return { chosen: "trees", reason: `chosen over a network by a trial loss of ${trees} against ${network}` };
  }
  const grounds = lead < 0 ? "by a trial loss of" : "on a trial loss equal within its error,";
  return { chosen: "network", reason: `chosen over trees ${grounds} ${network} against ${trees}` };
}

/** A sample of the events, on which learners are tried. */
class Heat {
  readonly trainingCount: number;
  readonly judgedCount: number;
  readonly #data: TrainingSet;
  readonly #objective: Objective;
  readonly #work: Work;

  constructor(full: TrainingSet, events: number, objective: Objective, work: Work) {
    this.#data = makeTrialSet(full, events, randomStream(work.seed, "trial"));
    this.#objective = objective;
    this.#work = work;
    this.judgedCount = sum(this.#data.validation);
    this.trainingCount = this.#data.labels.length - this.judgedCount;
  }

  /** Trains the entries side by side, and gives the terms of each one's validation loss. */
  async run(...entries: Entry[]): Promise<Float64Array[]> {
    const [data, { seed, threads }] = [this.#data, this.#work];
    const [labels, weights] = [data.labels.subarray(this.trainingCount), data.weights.subarray(this.trainingCount)];
    const logits = await threads.map(trialTask, { data, seed, entries }, entries.length);
    return logits.map((ofEntry) => this.#objective.terms({ labels, weights }, ofEntry));
  }
}

/** Tries both on ever more work, and stops as soon as the network has won. */
export async function holdTrial(full: TrainingSet, settings: TrainingSettings, work: Work): Promise<Verdict> {
  work.progress({ stage: "Trying trees and a network" });
  // Sampling evens out the weights, so the loss is the one that suits the full data.
  const priorCount = priorCountFor(full, 0);
  const objective = new Objective(priorCount);
  const mostEpochs = settings.epochs ?? Number.POSITIVE_INFINITY;
  const networkEntry = (epochs?: number): Entry => ({
    contender: "network",
    settings: { ...settingsFor("network", settings), priorCount, epochs: epochs && Math.min(epochs, mostEpochs) },
  });
  const count = full.labels.length;
  if (count >= GLANCE.fromEvents || (count > LEAST_TRIAL_EVENTS && count * full.features.length >= GLANCE.fromValues)) {
    const glance = new Heat(full, GLANCE.events, objective, work);
    const [trees, network] = await glance.run(treesEntry(settings), networkEntry(GLANCE.epochs));
    const standing = compare(trees, network);
    if (-standing.lead > GLANCE.errors * standing.error) return judge(standing);
  }

  const heat = new Heat(full, Math.round(Math.max(LEAST_TRIAL_EVENTS, TRIAL_SHARE * count)), objective, work);
  if (heat.judgedCount < LEAST_JUDGED_EVENTS) {
    return { chosen: "network", reason: "chosen over trees because the events are too few for a trial" };
  }
  const epochs = Math.max(SHORT_EPOCHS, SHORT_EVENTS / heat.trainingCount);
  const [trees, network] = await heat.run(treesEntry(settings), networkEntry(epochs));
  const verdict = judge(compare(trees, network));
  if (verdict.chosen === "network" || epochs >= mostEpochs) return verdict;
  const [trained] = await heat.run(networkEntry(settings.epochs));
  return judge(compare(trees, trained));
}
