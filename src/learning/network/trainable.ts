import { loadKernels, MemoryLayout, view } from "../../runtime/kernels.ts";
import type { Random } from "../../runtime/random.ts";
import { Adam, planAdam } from "./adam.ts";
import { Dense } from "./dense.ts";
import type { Trainable, TrainingSetup } from "./descent.ts";
import { Frame, planFrame } from "./frame.ts";
import type { NetworkKernel } from "./kernel.ts";
import { CHUNK, type NetworkShape, planNetwork } from "./plan.ts";
import type { AllGather } from "./reduction.ts";
import type { Draws } from "./sampling.ts";
import type { StepSettings } from "./schedule.ts";
import { planTables, TabledEncoder } from "./tables.ts";

const PRIOR_STRENGTH = 16;
/** The rate falls once this many events have been drawn. */
const STEADY_EVENTS = 64_000;
/** With fewer effective events, a quicker fit only fits their noise, so Adam keeps the plain axes. */
const LEAST_EVENTS_FOR_FRAMES = 2000;
/** What a team may spend on a table of encoded events. A pool of more events is seldom met twice. */
const MOST_TABLED = { floats: 2 ** 24, events: 2 ** 18 };

/** A dense network as it trains. */
export class TrainableDense implements Trainable {
  readonly steadySteps: number;
  readonly #kernel: NetworkKernel;
  readonly #network: Dense;
  readonly #setup: TrainingSetup;
  readonly #allGather: AllGather;
  /** One gradient for each chunk of a batch, summed in order. */
  readonly #gradients: Float32Array;
  readonly #chunkGradients: Float32Array[];
  readonly #adam: Adam;
  /** Where the first layer has about as many weights as there are events, it is never left to fit freely. */
  readonly #leastPenalty: number;

  constructor(shape: NetworkShape, setup: TrainingSetup, allGather: AllGather, random: Random) {
    const layout = new MemoryLayout();
    const plan = planNetwork(layout, shape);
    const adamPlan = planAdam(layout, plan.parameters);
    const { length } = plan.parameters;
    const chunks = setup.batchSize / CHUNK;
    const gradients = layout.reserve("f32", chunks * length);
    const { pool, sample, validation } = setup;
    const tabled = [pool, sample, validation].filter(({ events }) => events.length <= MOST_TABLED.events);
    const tables = planTables(layout, plan.encoder, tabled, MOST_TABLED.floats / allGather.team.size);
    const framed = pool.effectiveCount < LEAST_EVENTS_FOR_FRAMES ? [] : plan.layers;
    const frames = framed.map((layer) => planFrame(layout, layer, setup.batchSize / 2));
    const memory = layout.allocate("The network");
    this.#gradients = view(memory, gradients);
    this.#chunkGradients = Array.from({ length: chunks }, (_, chunk) => this.#gradients.subarray(chunk * length));
    this.#kernel = loadKernels("network", memory);
    this.#adam = new Adam(
      memory,
      adamPlan,
      frames.map((frame) => new Frame(memory, frame)),
    );
    this.#network = new Dense(memory, plan, new TabledEncoder(memory, tables));
    this.#network.initialise(random);
    this.#leastPenalty = Math.min(2, (2 * shape.inputs.length * shape.layers[0]) / pool.effectiveCount);
    this.steadySteps = STEADY_EVENTS / setup.batchSize;
    this.#setup = setup;
    this.#allGather = allGather;
  }

  step(batch: Draws, { rate, penalty }: StepSettings): void {
    const { length } = this.#network.parameters;
    const [total, ...others] = this.#chunkGradients;
    const { batchSize, pool } = this.#setup;
    this.#network.transposeWeights();
    this.#allGather.fill(this.#gradients, length, (chunk) => this.#differentiate(batch, chunk));
    for (const { byteOffset } of others) this.#kernel.addInto(total.byteOffset, byteOffset, length);
    // Adam measures a gradient against a batch's noise. In those units the pool's own noise is √(batch / pool), and
    // the pull of a fixed prior on the weights goes as √batch / pool.
    this.#adam.step(total, rate, (PRIOR_STRENGTH * Math.sqrt(batchSize)) / pool.effectiveCount);
    this.#network.shrinkInputs(
      rate * Math.max(penalty, this.#leastPenalty) * Math.sqrt(batchSize / pool.effectiveCount),
    );
  }

  average(): Float32Array {
    return this.#adam.average();
  }

  logits(parameters: Float32Array, { features, events }: Draws): Float32Array {
    const network = this.#network;
    const current = network.parameters.slice();
    const logits = new Float32Array(events.length);
    network.parameters.set(parameters);
    this.#allGather.fill(logits, CHUNK, (chunk) => {
      network.forward(features, events, chunk * CHUNK);
      logits.set(network.logits.subarray(0, events.length - chunk * CHUNK), chunk * CHUNK);
    });
    network.parameters.set(current);
    return logits;
  }

  #differentiate({ features, events, labels, weights }: Draws, chunk: number): void {
    const { logits } = this.#network;
    const { objective } = this.#setup;
    const start = chunk * CHUNK;
    this.#network.forward(features, events, start);
    for (let at = 0; at < CHUNK; at++)
      logits[at] = objective.slope(labels[start + at], weights[start + at], logits[at]);
    this.#network.backward(this.#chunkGradients[chunk]);
  }
}
