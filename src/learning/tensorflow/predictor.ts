import type { Tensor } from "@tensorflow/tfjs-core";
import type { LayersModel } from "@tensorflow/tfjs-layers";
import { MemoryLayout, view } from "../../runtime/kernels.ts";
import { gatherInto } from "../indices.ts";
import type { Features } from "../learner.ts";
import { Encoder, planEncoder } from "../network/encoder.ts";
import type { Input } from "../network/inputs.ts";
import type { TensorFlow } from "./bundled.ts";

/** The most events that go through a model at once. No batch is larger. */
const CAPACITY = 1024;

/** A layers model applied to events. */
export class Predictor {
  readonly tensorflow: TensorFlow;
  readonly model: LayersModel;
  /** Gives a row of CAPACITY events for each of the model's inputs. */
  readonly #load: (features: Features, events: Uint32Array) => Float32Array;

  /** Without `inputs`, the model takes the features as they are. */
  constructor(tensorflow: TensorFlow, model: LayersModel, inputs: Input[] | undefined) {
    this.tensorflow = tensorflow;
    this.model = model;
    this.#load = inputs ? encoding(inputs) : rawValues;
  }

  /** Copies all the model's weights, in its own order, to the start of `into`. */
  readWeights(into: Float32Array): void {
    let start = 0;
    for (const weight of this.model.weights) {
      const values = weight.read().dataSync();
      into.set(values, start);
      start += values.length;
    }
  }

  writeWeights(parameters: Float32Array): void {
    const { core } = this.tensorflow;
    let start = 0;
    core.tidy(() => {
      for (const weight of this.model.weights) {
        const { shape, size } = weight.read();
        weight.write(core.tensor(parameters.slice(start, start + size), shape));
        start += size;
      }
    });
  }

  /** At most CAPACITY events, in the shape that the model takes. */
  inputFor(features: Features, events: Uint32Array): Tensor {
    const shape = this.model.inputs[0].shape.slice(1) as number[];
    const width = shape.reduce((all, size) => all * size, 1);
    const byInput = this.#load(features, events);
    const byEvent = new Float32Array(events.length * width);
    for (let input = 0; input < width; input++) {
      for (let at = 0; at < events.length; at++) byEvent[at * width + input] = byInput[input * CAPACITY + at];
    }
    return this.tensorflow.core.tensor(byEvent, [events.length, ...shape]);
  }

  /** The logit of each event. Of two outputs, the second is the signal's. */
  apply(input: Tensor, training: boolean): Tensor {
    const { core } = this.tensorflow;
    const output = core.reshape(this.model.apply(input, { training }) as Tensor, [input.shape[0], -1]);
    return output.shape[1] === 1 ? output : core.matMul(output, core.tensor([[-1], [1]]));
  }

  logits(features: Features, events: Uint32Array): Float32Array {
    const logits = new Float32Array(events.length);
    for (let start = 0; start < events.length; start += CAPACITY) {
      this.tensorflow.core.tidy(() => {
        const input = this.inputFor(features, events.subarray(start, start + CAPACITY));
        logits.set(this.apply(input, false).dataSync(), start);
      });
    }
    return logits;
  }
}

function rawValues(features: Features, events: Uint32Array): Float32Array {
  const values = new Float32Array(features.length * CAPACITY);
  for (const [row, column] of features.entries()) gatherInto(column, events, values.subarray(row * CAPACITY));
  return values;
}

function encoding(inputs: Input[]): typeof rawValues {
  const layout = new MemoryLayout();
  const plan = planEncoder(layout, inputs, CAPACITY);
  const memory = layout.allocate("The model");
  const encoder = new Encoder(memory, plan);
  return (features, events) => {
    encoder.load(features, events, 0);
    return view(memory, plan.values);
  };
}
