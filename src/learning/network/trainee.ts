import { Layout, loadKernels, view } from "../../runtime/kernels.ts";
import type { Random } from "../../runtime/random.ts";
import type { Crew } from "./crew.ts";
import { Dense } from "./dense.ts";
import type { Course, Trainee } from "./descent.ts";
import type { NetworkKernel } from "./kernel.ts";
import { CHUNK, planNetwork, type Shape } from "./plan.ts";
import type { Draws } from "./sampling.ts";
import type { Pace } from "./schedule.ts";

const MEAN_MEMORY = 0.9;
const SQUARE_MEMORY = 0.999;

/** A dense network as it trains. */
export class DenseTrainee implements Trainee {
  readonly #kernel: NetworkKernel;
  readonly #network: Dense;
  readonly #course: Course;
  readonly #crew: Crew;
  /** One gradient for each chunk of a batch, summed in order. */
  readonly #gradients: Float32Array;
  readonly #chunkGradients: Float32Array[];
  readonly #means: Float32Array;
  readonly #squares: Float32Array;
  readonly #parameterSums: Float32Array;
  #steps = 0;
  #stepsSummed = 0;

  constructor(shape: Shape, course: Course, crew: Crew, random: Random) {
    const layout = new Layout();
    const plan = planNetwork(layout, shape);
    const { length } = plan.parameters;
    const chunks = course.batchSize / CHUNK;
    const regions = [chunks, 1, 1, 1].map((copies) => layout.reserve("f32", copies * length));
    const memory = layout.allocate("The network");
    [this.#gradients, this.#means, this.#squares, this.#parameterSums] = regions.map((region) => view(memory, region));
    this.#chunkGradients = Array.from({ length: chunks }, (_, chunk) => this.#gradients.subarray(chunk * length));
    this.#kernel = loadKernels("network", memory);
    this.#network = new Dense(memory, plan);
    this.#network.initialise(random);
    this.#course = course;
    this.#crew = crew;
  }

  step(batch: Draws, { rate, penalty }: Pace): void {
    const { addInto, adam } = this.#kernel;
    const { byteOffset: parameters, length } = this.#network.parameters;
    const gradient = this.#gradients.byteOffset;
    this.#network.transposeWeights();
    this.#crew.share(this.#gradients, length, (chunk) => this.#differentiate(batch, chunk));
    for (const { byteOffset } of this.#chunkGradients.slice(1)) addInto(gradient, byteOffset, length);
    this.#steps++;
    const share = (memory: number): number => (1 - memory) / (1 - memory ** this.#steps);
    const [means, squares] = [this.#means.byteOffset, this.#squares.byteOffset];
    const decay = rate * this.#course.decay;
    adam(parameters, gradient, means, squares, length, share(MEAN_MEMORY), share(SQUARE_MEMORY), rate, decay);
    this.#network.shrinkInputs(rate * this.#course.sparsity * penalty);
    addInto(this.#parameterSums.byteOffset, parameters, length);
    this.#stepsSummed++;
  }

  average(): Float32Array {
    if (this.#stepsSummed === 0) return this.#network.parameters.slice();
    const average = this.#parameterSums.map((sum) => sum / this.#stepsSummed);
    this.#parameterSums.fill(0);
    this.#stepsSummed = 0;
    return average;
  }

  logits(parameters: Float32Array, { features, events }: Draws): Float32Array {
    const network = this.#network;
    const current = network.parameters.slice();
    const logits = new Float32Array(events.length);
    network.parameters.set(parameters);
    this.#crew.share(logits, CHUNK, (chunk) => {
      network.forward(features, events, chunk * CHUNK);
      logits.set(network.logits.subarray(0, events.length - chunk * CHUNK), chunk * CHUNK);
    });
    network.parameters.set(current);
    return logits;
  }

  #differentiate({ features, events, labels, weights }: Draws, chunk: number): void {
    const { logits } = this.#network;
    const { objective } = this.#course;
    const start = chunk * CHUNK;
    this.#network.forward(features, events, start);
    for (let at = 0; at < CHUNK; at++)
      logits[at] = objective.slope(labels[start + at], weights[start + at], logits[at]);
    this.#network.backward(this.#chunkGradients[chunk]);
  }
}
