import { clamp } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import { loadKernels, MemoryLayout, view } from "../../runtime/kernels.ts";
import { randomStream } from "../../runtime/random.ts";
import { defineTask } from "../../runtime/task.ts";
import { evenlySpaced, indicesBetween, permutation, pick } from "../indices.ts";
import type { Features, TrainingSettings } from "../learner.ts";
import { Adam, planAdam } from "../network/adam.ts";
import { Frame, planFrame } from "../network/frame.ts";
import { chooseInputs } from "../network/inputs.ts";
import type { NetworkKernel } from "../network/kernel.ts";
import { CHUNK, defaultLayers } from "../network/plan.ts";
import { defaultRate } from "../network/schedule.ts";
import { planSoftmax, Softmax, type SoftmaxModel } from "./softmax.ts";

/** Events that may each belong to several classes, as a reweighted event belongs to every point. All are shared arrays. */
export interface WeightedClasses {
  features: Features;
  classes: number;
  /** By event and then class. */
  weights: Float32Array;
  folds: Uint8Array;
  /** 1 for the events that judge the training, and take no part in it. */
  validation: Uint8Array;
}

interface Training {
  data: WeightedClasses;
  settings: TrainingSettings;
  seed: number;
}

const BATCH = 4 * CHUNK;
const STEPS = { epochs: 12, least: 300, most: 4000 };
const WARM_STEPS = 16;
/** The parameters are averaged within each round, and the round that is best on the validation events is kept. */
const ROUNDS = 8;
const SAMPLE_EVENTS = 4096;
const PRIOR_STRENGTH = 16;

/** Events listed about in proportion to their weights, each with the factor that makes up for how often it is. */
interface Listing {
  events: Uint32Array;
  factors: Float32Array;
  effectiveCount: number;
}

function listed({ weights, classes, folds }: WeightedClasses, events: Uint32Array): Listing {
  const sizes = new Float32Array(folds.length);
  let [total, squares] = [0, 0];
  for (const event of events) {
    let size = 0;
    for (let at = event * classes; at < (event + 1) * classes; at++) size += Math.abs(weights[at]);
    sizes[event] = size;
    total += size;
    squares += size * size;
  }
  const list = new Uint32Array(2 * events.length);
  let count = 0;
  for (const event of events) {
    const copies = Math.min(Math.ceil((sizes[event] * events.length) / total), list.length - count) || 0;
    list.fill(event, count, count + copies);
    count += copies;
    sizes[event] = events.length / total / copies;
  }
  return { events: list.subarray(0, count), factors: sizes, effectiveCount: total ** 2 / squares || 1 };
}

function crossEntropy(network: Softmax, { features, weights, classes }: WeightedClasses, events: Uint32Array): number {
  const { outputs, columns } = network;
  let loss = 0;
  for (let start = 0; start < events.length; start += CHUNK) {
    network.forward(features, events, start);
    for (let at = 0; at < Math.min(CHUNK, events.length - start); at++) {
      for (let own = 0; own < classes; own++) {
        const weight = weights[events[start + at] * classes + own];
        if (weight !== 0) loss -= weight * Math.log(outputs[at * columns + own]);
      }
    }
  }
  return loss;
}

/** Turns the network's probabilities into the slopes of the cross-entropy. */
function differentiate(
  { outputs, columns }: Softmax,
  { weights, classes }: WeightedClasses,
  chunk: Uint32Array,
  factors: Float32Array,
): void {
  for (let at = 0; at < CHUNK; at++) {
    const [from, to, factor] = [chunk[at] * classes, at * columns, factors[chunk[at]]];
    let total = 0;
    for (let own = 0; own < classes; own++) total += weights[from + own];
    for (let own = 0; own < classes; own++)
      outputs[to + own] = factor * (total * outputs[to + own] - weights[from + own]);
  }
}

/** Trains the network of one fold, without that fold's events. */
export default defineTask<Training, SoftmaxModel>("softmax-train", ({ data, settings, seed }, fold) => {
  const { features, classes, folds, validation } = data;
  const own = indicesBetween(0, folds.length).filter((event) => folds[event] !== fold);
  const [training, judges] = [0, 1].map((isJudge) => own.filter((event) => validation[event] === isJudge));
  const spaced = (events: Uint32Array, most: number): Uint32Array =>
    evenlySpaced(events.length, most).map((at) => events[at]);
  const { layers = defaultLayers(folds.length), learningRate = defaultRate(features.length, layers) } = settings;
  const sample = spaced(training, SAMPLE_EVENTS);
  const shape = { inputs: chooseInputs(features.map((column) => pick(column, sample))), layers, classes };

  const layout = new MemoryLayout();
  const plan = planSoftmax(layout, shape);
  const { length } = plan.network.parameters;
  const adamPlan = planAdam(layout, plan.network.parameters);
  const last = { ...plan.network.layers[0], weights: plan.network.output, rows: plan.rows, columns: plan.columns };
  const frames = [...plan.network.layers, last].map((layer) => planFrame(layout, layer, BATCH / 2));
  const regions = [layout.reserve("f32", length), layout.reserve("f32", length)];
  const memory = layout.allocate("The network");
  const [total, gradient] = regions.map((region) => view(memory, region));
  const { addInto } = loadKernels<NetworkKernel>("network", memory);
  const adam = new Adam(
    memory,
    adamPlan,
    frames.map((frame) => new Frame(memory, frame)),
  );
  const network = new Softmax(memory, plan);
  const { hidden } = network;
  const random = randomStream(seed, "softmax", fold);
  hidden.initialise(random);

  const { events, factors, effectiveCount } = listed(data, training);
  const stepsFor = (epochs: number): number => (epochs * training.length) / BATCH;
  const steps = settings.epochs ? stepsFor(settings.epochs) : clamp(stepsFor(STEPS.epochs), STEPS.least, STEPS.most);
  const stepsARound = events.length > 0 ? Math.ceil(steps / ROUNDS) : 0;
  // The penalties are those of a network of two classes.
  const decay = (PRIOR_STRENGTH * Math.sqrt(BATCH)) / effectiveCount;
  const penalty =
    Math.min(2, (2 * shape.inputs.length * layers[0]) / effectiveCount) * Math.sqrt(BATCH / effectiveCount);
  const judged = spaced(judges, SAMPLE_EVENTS * Math.ceil(steps / 1000));
  const chunk = new Uint32Array(CHUNK);
  let [order, next]: [Uint32Array, number] = [new Uint32Array(), 0];
  let best = { loss: Infinity, parameters: adam.average() };
  for (let step = 1; step <= ROUNDS * stepsARound; step++) {
    network.transposeWeights();
    total.fill(0);
    for (let drawn = 0; drawn < BATCH; drawn += CHUNK) {
      for (let at = 0; at < CHUNK; at++) {
        if (next === order.length) [order, next] = [permutation(events.length, random), 0];
        chunk[at] = events[order[next++]];
      }
      network.forward(features, chunk, 0);
      differentiate(network, data, chunk, factors);
      network.backward(gradient);
      addInto(total.byteOffset, gradient.byteOffset, length);
    }
    const rate = learningRate * Math.min(step / WARM_STEPS, 1 - (step - 1) / (ROUNDS * stepsARound));
    adam.step(total, rate, decay);
    hidden.shrinkInputs(rate * penalty);
    if (step % stepsARound > 0) continue;
    const [current, parameters] = [hidden.parameters.slice(), adam.average()];
    if (!parameters.every(Number.isFinite))
      throw new InputError('The training diverged. Lower "learning_rate", or leave it out.');
    hidden.parameters.set(parameters);
    const loss = crossEntropy(network, data, judged);
    if (loss <= best.loss) best = { loss, parameters };
    hidden.parameters.set(current);
  }
  return { ...shape, parameters: best.parameters };
});
