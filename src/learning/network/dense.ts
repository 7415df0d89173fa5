import { loadKernels, view } from "../../runtime/kernels.ts";
import type { Random } from "../../runtime/random.ts";
import type { Features } from "../learner.ts";
import { Encoder } from "./encoder.ts";
import type { NetworkKernel } from "./kernel.ts";
import { CHUNK, type HiddenLayer, type NetworkPlan } from "./plan.ts";

/** The forward and backward passes of a dense network, a chunk of events at a time. */
export class Dense {
  readonly parameters: Float32Array;
  /** What `forward` gives. The caller overwrites them with the loss's derivatives for `backward`. */
  readonly logits: Float32Array;
  readonly #kernel: NetworkKernel;
  readonly #encoder: Encoder;
  readonly #layers: HiddenLayer[];
  readonly #last: HiddenLayer;
  readonly #output: number;
  readonly #zeros: number;
  readonly #ones: number;

  constructor(memory: WebAssembly.Memory, plan: NetworkPlan, encoder: Encoder = new Encoder(memory, plan.encoder)) {
    this.parameters = view(memory, plan.parameters);
    this.logits = view(memory, plan.logits);
    this.#kernel = loadKernels("network", memory);
    this.#encoder = encoder;
    this.#layers = plan.layers;
    this.#last = plan.layers[plan.layers.length - 1];
    this.#output = plan.output;
    this.#zeros = plan.zeros.address;
    this.#ones = view(memory, plan.ones).fill(1).byteOffset;
  }

  /** Random hidden layers under an output of zero, so that training starts from "the classes are alike". */
  initialise(random: Random): void {
    this.#layers.forEach(({ inputs, units, weights, biases, columns }, depth) => {
      const spread = Math.sqrt((depth === 0 ? 1 : 2) / inputs);
      for (let unit = 0; unit < units; unit++) {
        this.parameters[biases / 4 + unit] = 0.5 * random.normal();
        for (let row = 0; row < inputs; row++) {
          this.parameters[weights / 4 + row * columns + unit] = spread * random.normal();
        }
      }
    });
  }

  /** Fills `logits` with one of the outputs, for the chunk of `events` that begins at `start`. */
  forward(features: Features, events: Uint32Array, start: number, output = 0): void {
    const { product, activate } = this.#kernel;
    const base = this.parameters.byteOffset;
    this.#encoder.load(features, events, start);
    for (const { values, slopes, source, eventStep, unitStep, weights, biases, rows, columns } of this.#layers) {
      product(values, source, eventStep, unitStep, base + weights, base + biases, CHUNK, rows, columns);
      activate(values, slopes, CHUNK * columns);
    }
    this.readOut(output);
  }

  /** Fills `logits` with another output of the last chunk. */
  readOut(output: number): void {
    const { values, columns } = this.#last;
    const start = this.outputStart(output);
    const bias = this.parameters[start / 4 + columns];
    this.#kernel.dotRows(this.logits.byteOffset, values, this.parameters.byteOffset + start, bias, CHUNK, columns);
  }

  /** Where an output's weights start among the parameters, in bytes. */
  outputStart(output: number): number {
    return this.#output + 4 * output * (this.#last.columns + 8);
  }

  /** Shrinks each input's weights by `amount`, in root mean square, so that the useless ones reach zero. */
  shrinkInputs(amount: number): void {
    const { units, rows, columns } = this.#layers[0];
    this.#kernel.shrinkRows(this.parameters.byteOffset, rows, columns, amount * Math.sqrt(units));
  }

  /** Readies `backward` for new parameters. */
  transposeWeights(): void {
    for (const { transposed, weights, rows, columns } of this.#layers.slice(1)) {
      this.#kernel.transpose(transposed, this.parameters.byteOffset + weights, rows, columns);
    }
  }

  /** Writes the last chunk's gradient, which is laid out as the parameters are. That of other outputs is left as it is. */
  backward(gradient: Float32Array, output = 0): void {
    const start = this.outputStart(output);
    const { weighRows, outerProduct } = this.#kernel;
    const [out, last, logits] = [gradient.byteOffset, this.#last, this.logits];
    let biasSlope = 0;
    for (let at = 0; at < CHUNK; at++) biasSlope += logits[at];
    gradient[start / 4 + last.columns] = biasSlope;
    weighRows(out + start, logits.byteOffset, last.values, CHUNK, last.columns);
    outerProduct(last.errors, logits.byteOffset, this.parameters.byteOffset + start, CHUNK, last.columns);
    this.backpropagate(gradient);
  }

  /** Writes the hidden layers' part of the gradient, from the loss's derivatives by the last one's values. */
  backpropagate(gradient: Float32Array): void {
    const { product, weighRows, scaleBySlopes } = this.#kernel;
    const out = gradient.byteOffset;
    for (let depth = this.#layers.length - 1; depth >= 0; depth--) {
      const { errors, slopes, source, eventStep, unitStep, weights, biases, transposed, rows, columns } =
        this.#layers[depth];
      scaleBySlopes(errors, slopes, CHUNK * columns);
      product(out + weights, source, unitStep, eventStep, errors, this.#zeros, rows, CHUNK, columns);
      weighRows(out + biases, this.#ones, errors, CHUNK, columns);
      if (depth === 0) return;
      product(this.#layers[depth - 1].errors, errors, columns * 4, 4, transposed, this.#zeros, CHUNK, columns, rows);
    }
  }
}
