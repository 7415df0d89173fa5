import { joinInto } from "../../events/rows.ts";
import { sum } from "../../numerics/vectors.ts";
import { type Random, randomStream } from "../../runtime/random.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import type { Work } from "../../runtime/work.ts";
import { gatherInto } from "../indices.ts";
import type { TrainingSet, TrainingSettings } from "../learner.ts";
import { NetworkObjective, priorCountFor } from "../network/objective.ts";
import { eventPoolsOf } from "../network/sampling.ts";
import trialTask, { type TrialCandidate, type TrialEntry } from "./auto-trial.task.ts";

export interface TrialVerdict {
  chosen: TrialCandidate;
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
interface LossComparison extends Record<TrialCandidate, number> {
  lead: number;
  error: number;
}

/** A rate or a patience that suits trees would not suit a network, so the network keeps its own. */
export function settingsFor(candidate: TrialCandidate, settings: TrainingSettings): TrainingSettings {
  if (candidate === "trees") return settings;
  const { method, layers, epochs, earlyStopping, tolerance } = settings;
  return { method, layers, epochs, tolerance, earlyStopping: earlyStopping === false ? false : undefined };
}

function treesEntry(settings: TrainingSettings): TrialEntry {
  const { learningRate, earlyStopping, trees } = settings;
  const untuned = [learningRate, earlyStopping, trees].every((setting) => setting === undefined);
  return { candidate: "trees", settings: untuned ? { ...settings, ...TRIAL_TREES } : settings };
}

/** Takes each event's term of the two losses. */
function compare(trees: Float64Array, network: Float64Array): LossComparison {
  const leads = network.map((term, at) => term - trees[at]);
  const lead = sum(leads);
  const error = Math.sqrt(sum(leads.map((part) => (part - lead / leads.length) ** 2)));
  return { trees: sum(trees), network: sum(network), lead, error };
}

/** Trees must lead by a standard error: where the events cannot tell, the smooth model is the likelier to be right. */
function judge({ lead, error, ...losses }: LossComparison): TrialVerdict {
  // Negative weights can take a loss that is nearly zero below it by chance, and only the difference then has a meaning.
  if (Math.min(losses.trees, losses.network) < 0) {
    const grounds = `${Math.abs(lead).toPrecision(2)} ± ${error.toPrecision(2)} in trial loss`;
    if (lead > error) return { chosen: "trees", reason: `chosen over a network by ${grounds}` };
    return { chosen: "network", reason: `chosen over trees ${lead < 0 ? "by" : "despite"} ${grounds}` };
  }
  const [trees, network] = [losses.trees, losses.network].map((loss) => loss.toPrecision(4));
  if (lead > error) {
    return { chosen: "trees", reason: `chosen over a network by a trial loss of ${trees} against ${network}` };
  }
  const grounds = lead < 0 ? "by a trial loss of" : "on a trial loss equal within its error,";
  return { chosen: "network", reason: `chosen over trees ${grounds} ${network} against ${trees}` };
}

/** Without early stopping no events are set aside, so the trial takes one in this many for its own validation. */
const VALIDATION_SPACING = 7;

/** One fold: `most` of the events that the first model trains on, and then a third as many that it stops on. */
function makeTrialSet(given: TrainingSet, most: number, random: Random): TrainingSet {
  const data = given.validation.includes(1)
    ? given
    : { ...given, validation: given.validation.map((_, event) => Number(event % VALIDATION_SPACING === 0)) };
  const pools = eventPoolsOf(data, 0);
  const training = pools.training.atMost(most, random);
  const validation = pools.validation.atMost(Math.round(most / 3), random);
  const count = training.events.length + validation.events.length;
  const events = joinInto(new Uint32Array(count), [training.events, validation.events]);
  return {
    features: data.features.map((column) => gatherInto(column, events, sharedArray(Float32Array, count))),
    labels: joinInto(sharedArray(Uint8Array, count), [training.labels, validation.labels]),
    weights: joinInto(sharedArray(Float32Array, count), [training.weights, validation.weights]),
    folds: sharedArray(Uint8Array, count).fill(1),
    foldCount: 1,
    validation: sharedArray(Uint8Array, count).fill(1, training.events.length),
  };
}

/** A sample of the events, on which learners are tried. */
class Trial {
  readonly trainingCount: number;
  readonly judgedCount: number;
  readonly #data: TrainingSet;
  readonly #objective: NetworkObjective;
  readonly #work: Work;

  constructor(full: TrainingSet, events: number, objective: NetworkObjective, work: Work) {
    this.#data = makeTrialSet(full, events, randomStream(work.seed, "trial"));
    this.#objective = objective;
    this.#work = work;
    this.judgedCount = sum(this.#data.validation);
    this.trainingCount = this.#data.labels.length - this.judgedCount;
  }

  /** Trains the entries side by side, and gives the terms of each one's validation loss. */
  async run(...entries: TrialEntry[]): Promise<Float64Array[]> {
    const [data, { seed, threads }] = [this.#data, this.#work];
    const [labels, weights] = [data.labels.subarray(this.trainingCount), data.weights.subarray(this.trainingCount)];
    const logits = await threads.map(trialTask, { data, seed, entries }, entries.length);
    return logits.map((ofEntry) => this.#objective.terms({ labels, weights }, ofEntry));
  }
}

/** Tries both on ever more work, and stops as soon as the network has won. */
export async function chooseLearner(full: TrainingSet, settings: TrainingSettings, work: Work): Promise<TrialVerdict> {
  work.progress({ stage: "Trying trees and a network" });
  // Sampling evens out the weights, so the loss is the one that suits the full data.
  const priorCount = priorCountFor(full, 0);
  const objective = new NetworkObjective(priorCount);
  const mostEpochs = settings.epochs ?? Number.POSITIVE_INFINITY;
  const networkEntry = (epochs?: number): TrialEntry => ({
    candidate: "network",
    settings: { ...settingsFor("network", settings), priorCount, epochs: epochs && Math.min(epochs, mostEpochs) },
  });
  const count = full.labels.length;
  if (count >= GLANCE.fromEvents || (count > LEAST_TRIAL_EVENTS && count * full.features.length >= GLANCE.fromValues)) {
    const glance = new Trial(full, GLANCE.events, objective, work);
    const [trees, network] = await glance.run(treesEntry(settings), networkEntry(GLANCE.epochs));
    const comparison = compare(trees, network);
    if (-comparison.lead > GLANCE.errors * comparison.error) return judge(comparison);
  }

  const trial = new Trial(full, Math.round(Math.max(LEAST_TRIAL_EVENTS, TRIAL_SHARE * count)), objective, work);
  if (trial.judgedCount < LEAST_JUDGED_EVENTS) {
    return { chosen: "network", reason: "chosen over trees because the events are too few for a trial" };
  }
  const epochs = Math.max(SHORT_EPOCHS, SHORT_EVENTS / trial.trainingCount);
  const [trees, network] = await trial.run(treesEntry(settings), networkEntry(epochs));
  const choice = judge(compare(trees, network));
  if (choice.chosen === "network" || epochs >= mostEpochs) return choice;
  const [trained] = await trial.run(networkEntry(settings.epochs));
  return judge(compare(trees, trained));
}
