import type { TrainingSettings } from "../learner.ts";

export type ScheduleSettings = Pick<TrainingSettings, "learningRate" | "earlyStopping" | "epochs" | "tolerance">;

/** How to take one step. */
export interface StepSettings {
  rate: number;
  /** The strength of the penalty on the inputs' weights. At 1 it balances the training events' statistical noise. */
  penalty: number;
}

const WARM_UP_STEPS = 16;
/** After this many steps the rate falls as 1/√steps, unless a model that learns sooner names fewer. */
const STEADY_STEPS = 500;
/** Each round adds this share to the steps so far, so that patience keeps in proportion to the problem. */
const ROUND_GROWTH = 0.3;
const PATIENCE = 3;
/** A gain counts if it is this share of the loss or, where the classes are much alike, of all that has been gained. */
const TOLERANCE = 0.003;
/** Events not yet seen always have something to teach, so half an epoch is run, within these bounds. */
const LEAST_STEPS = { epochs: 0.5, low: 400, high: 4000 };
/** Where classes differ only in how features combine, the loss stays level for a while before it falls. */
const LEAST_STEPS_UNREWARDED = 1500;
const MOST_STEPS = 30_000;
const EPOCHS_WITHOUT_STOPPING = 20;

type Stage = "fitting" | "pruning" | "finished";

/** A unit of a wide layer, or over many features, sums many changed weights, so each must change less. */
export const defaultRate = (featureCount: number, widths: readonly number[]): number =>
  Math.min(0.03, 1 / Math.max(...widths), 0.15 / Math.sqrt(featureCount));

/**
 * Decides the rates and when to stop. The network first fits almost freely until the validation loss levels off. Then
 * it goes on under the full penalty for as long as that helps, which sheds useless inputs where events are few.
 */
export class Schedule {
  readonly #rate: number;
  readonly #steadySteps: number;
  readonly #patience: number;
  readonly #firstRound: number;
  readonly #leastSteps: number;
  readonly #tolerance: number;
  readonly #mostSteps: number;
  #stage: Stage = "fitting";
  #steps = 0;
  #best = Number.POSITIVE_INFINITY;
  /** The loss at the last gain that counted. */
  #mark = Math.LN2;
  #previous = Math.LN2;
  #idleRounds = 0;

  constructor(settings: ScheduleSettings & { learningRate: number }, stepsAnEpoch: number, steadySteps = STEADY_STEPS) {
    const { learningRate, earlyStopping = PATIENCE } = settings;
    const epochs = settings.epochs ?? (earlyStopping ? undefined : EPOCHS_WITHOUT_STOPPING);
    this.#rate = learningRate;
    this.#steadySteps = steadySteps;
    this.#tolerance = settings.tolerance ?? TOLERANCE;
    this.#patience = earlyStopping || Number.POSITIVE_INFINITY;
    this.#firstRound = Math.min(stepsAnEpoch / 8, STEADY_STEPS);
    this.#leastSteps = Math.min(Math.max(LEAST_STEPS.epochs * stepsAnEpoch, LEAST_STEPS.low), LEAST_STEPS.high);
    this.#mostSteps = epochs === undefined ? MOST_STEPS : Math.ceil(epochs * stepsAnEpoch);
  }

  get finished(): boolean {
    return this.#stage === "finished";
  }

  *round(): Generator<StepSettings> {
    const length = Math.max(WARM_UP_STEPS, Math.ceil(this.#steps * ROUND_GROWTH || this.#firstRound));
    const end = Math.min(this.#steps + length, this.#mostSteps);
    const penalty = this.#stage === "pruning" ? 1 : 0.1;
    while (this.#steps < end) {
      const coolDown = 2 * (1 - this.#steps / this.#mostSteps);
      const ramp = Math.min(1, ++this.#steps / WARM_UP_STEPS, coolDown);
      yield { rate: (this.#rate * ramp) / Math.sqrt(1 + this.#steps / this.#steadySteps), penalty };
    }
  }

  /** Takes a round's validation loss, and says whether its model is the one to keep. */
  record(loss: number): boolean {
    const keep = loss <= this.#best || !Number.isFinite(this.#patience);
    if (keep) this.#best = loss;
    this.#idleRounds++;
    if (this.#isGain(this.#mark, loss)) [this.#mark, this.#idleRounds] = [loss, 0];
    this.#stage = this.#nextStage(loss);
    this.#previous = loss;
    return keep;
  }

  #isGain(before: number, loss: number): boolean {
    return before - loss > this.#tolerance * Math.min(Math.abs(loss), Math.abs(Math.LN2 - loss));
  }

  #nextStage(loss: number): Stage {
    if (this.#steps >= this.#mostSteps) return "finished";
    const leastSteps = Math.max(this.#leastSteps, this.#mark > Math.LN2 - 0.01 ? LEAST_STEPS_UNREWARDED : 0);
    if (this.#stage === "pruning") return this.#isGain(this.#previous, loss) ? "pruning" : "finished";
    return this.#idleRounds >= this.#patience && this.#steps >= leastSteps ? "pruning" : "fitting";
  }
}
