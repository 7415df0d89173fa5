import { clamp, sum } from "../../numerics/vectors.ts";
import { loadKernels, MemoryLayout, view } from "../../runtime/kernels.ts";
import { type Random, randomStream } from "../../runtime/random.ts";
import { defineTask } from "../../runtime/task.ts";
import { permutation, pick } from "../indices.ts";
import type { Features } from "../learner.ts";
import { Adam, planAdam } from "../network/adam.ts";
import { Dense } from "../network/dense.ts";
import { Frame, planFrame } from "../network/frame.ts";
import type { Input } from "../network/inputs.ts";
import type { NetworkKernel } from "../network/kernel.ts";
import type { NetworkModel } from "../network/network-train.task.ts";
import { CHUNK, planNetwork } from "../network/plan.ts";
import { BASIS_LAYERS, trainedOn } from "./basis.ts";

/**
 * What one output t learns. Σ (mass × t²/2 − change × t) is least where t is the change of the density over the density.
 * For a reweighting that is a regression, and for events that move up and down it tells the two apart.
 */
export interface Regression {
  features: Features;
  masses: Float32Array;
  /** Scaled so that t is about 1. */
  changes: Float32Array;
  /** The rows in an order that has those of one event together. */
  order: Uint32Array;
  ids: Uint32Array;
  folds: Uint8Array;
}

interface Training {
  inputs: Input[];
  regressions: Regression[];
  seed: number;
}

const LEAST_CHUNKS = 4;
const MOST_STEPS = 600;
const LEAST_STEPS = 50;
const EPOCHS = 8;
const RATE = 0.02;
const WARM_STEPS = 20;
const PRIOR_STRENGTH = 16;

/** The rows that a fold trains on, as an endless stream of chunks. */
class Chunks {
  readonly rows = new Uint32Array(CHUNK);
  readonly regression: Regression;
  readonly eventCount: number;
  /** Makes the mean mass 1. */
  readonly unit: number;
  readonly #kept: Uint32Array;
  /** Where each event's rows start in `#kept`. */
  readonly #starts: number[] = [];
  readonly #random: Random;
  #shuffled: Uint32Array = new Uint32Array();
  #next = 0;

  constructor(regression: Regression, fold: number, random: Random) {
    const { order, folds, ids, masses } = regression;
    const kept = trainedOn(order, folds, fold);
    for (let at = 0; at < kept.length; at++) {
      const isNew = at === 0 || ids[kept[at]] !== ids[kept[at - 1]];
      if (isNew || at - this.#starts[this.#starts.length - 1] === CHUNK) this.#starts.push(at);
    }
    this.eventCount = this.#starts.length;
    this.#starts.push(kept.length);
    this.unit = kept.length / sum(pick(masses, kept));
    this.regression = regression;
    this.#kept = kept;
    this.#random = random;
  }

  /** Fills `rows`, and gives their number. An event's up and down stay in one chunk, where their noise cancels. */
  draw(): number {
    for (let count = 0; this.eventCount > 0; this.#next++) {
      if (this.#next === this.#shuffled.length) {
        this.#shuffled = permutation(this.eventCount, this.#random);
        this.#next = 0;
      }
      const event = this.#shuffled[this.#next];
      const end = this.#starts[event + 1];
      if (count + end - this.#starts[event] > CHUNK) return count;
      for (let at = this.#starts[event]; at < end; at++) this.rows[count++] = this.#kept[at];
    }
    return 0;
  }
}

/** Trains the network of one fold, without that fold's events. Each step has a chunk or more for every output. */
export default defineTask<Training, NetworkModel>("basis-train", ({ inputs, regressions, seed }, fold) => {
  const shape = { inputs, layers: BASIS_LAYERS, outputs: regressions.length };
  const chunksEach = Math.ceil(LEAST_CHUNKS / regressions.length);
  const layout = new MemoryLayout();
  const plan = planNetwork(layout, shape);
  const { length } = plan.parameters;
  const adamPlan = planAdam(layout, plan.parameters);
  const framePlans = plan.layers.map((layer) => planFrame(layout, layer, 2 * CHUNK));
  const regions = [layout.reserve("f32", length), layout.reserve("f32", length)];
  const memory = layout.allocate("The network");
  const [total, gradient] = regions.map((region) => view(memory, region));
  const kernel = loadKernels<NetworkKernel>("network", memory);
  const frames = framePlans.map((frame) => new Frame(memory, frame));
  const adam = new Adam(memory, adamPlan, frames);
  const network = new Dense(memory, plan);
  const random = randomStream(seed, "basis", fold);
  network.initialise(random);

  const streams = regressions.map((regression) => new Chunks(regression, fold, random));
  const events = Math.max(1, ...streams.map(({ eventCount }) => eventCount));
  const steps = Math.round(clamp((EPOCHS * events) / ((chunksEach * CHUNK) / 2), LEAST_STEPS, MOST_STEPS));
  const decay = (PRIOR_STRENGTH * Math.sqrt(chunksEach * CHUNK)) / events;
  const { logits } = network;
  for (let step = 0; step < steps; step++) {
    network.transposeWeights();
    total.fill(0);
    for (const [output, stream] of streams.entries()) {
      const { regression, rows, unit } = stream;
      const { features, masses, changes } = regression;
      for (let chunk = 0; chunk < chunksEach && Number.isFinite(unit); chunk++) {
        const count = stream.draw();
        network.forward(features, rows, 0, output);
        for (let at = 0; at < count; at++) logits[at] = unit * (masses[rows[at]] * logits[at] - changes[rows[at]]);
        logits.fill(0, count);
        gradient.fill(0, plan.output / 4);
        network.backward(gradient, output);
        kernel.addInto(total.byteOffset, gradient.byteOffset, length);
      }
    }
    adam.step(total, RATE * Math.min((step + 1) / WARM_STEPS, 1 - step / steps), decay);
  }
  return { ...shape, parameters: network.parameters.slice() };
});
