import type { MemoryLayout, MemoryRegion } from "../../runtime/kernels.ts";
import { type EncoderPlan, planEncoder } from "./encoder.ts";
import type { Input } from "./inputs.ts";

/** The events that go through the network together. Their activations stay in the processor's nearest cache. */
export const CHUNK = 64;

/** A small network is quick and near the best, until there are millions of events to fit a wider one. */
export const defaultLayers = (eventCount: number): number[] => (eventCount < 4_000_000 ? [32, 32] : [64, 64]);

export interface NetworkShape {
  inputs: Input[];
  /** The number of units in each hidden layer. */
  layers: number[];
  /** By default, one. */
  outputs?: number;
}

/** A hidden layer. Its sizes are padded for the kernel with units whose weights are zero, and stay so. */
export interface HiddenLayer {
  /** The sizes before padding. */
  inputs: number;
  units: number;
  rows: number;
  columns: number;
  /** Where its rows × columns weights and its biases start among the parameters, in bytes. */
  weights: number;
  biases: number;
  /** The address of its input, and the bytes from one event, and from one unit, to the next there. */
  source: number;
  eventStep: number;
  unitStep: number;
  /** The addresses of CHUNK × columns activations, their slopes, and the loss's derivatives by them. */
  values: number;
  slopes: number;
  errors: number;
  /** The address of a transposed copy of the weights. */
  transposed: number;
}

/** Where a network lies in its kernel's memory. */
export interface NetworkPlan {
  encoder: EncoderPlan;
  layers: HiddenLayer[];
  parameters: MemoryRegion<"f32">;
  /** Where the first output's weights start among the parameters, in bytes. Eight floats follow each, led by its bias. */
  output: number;
  logits: MemoryRegion<"f32">;
  zeros: MemoryRegion<"f32">;
  ones: MemoryRegion<"f32">;
}

export const roundUp = (count: number, multiple: number): number => Math.ceil(count / multiple) * multiple;

/** The length of the parameters: each hidden layer's weights and biases, then those of each output. */
export function parameterCount(inputCount: number, layers: readonly number[], outputs = 1): number {
  let [count, rows] = [0, roundUp(inputCount, 4)];
  for (const units of layers) {
    count += (rows + 1) * roundUp(units, 8);
    rows = roundUp(units, 8);
  }
  return count + outputs * (rows + 8);
}

export function planNetwork(layout: MemoryLayout, shape: NetworkShape): NetworkPlan {
  const encoder = planEncoder(layout, shape.inputs, CHUNK);
  const reserve = (count: number): number => layout.reserve("f32", count).address;
  const layers: HiddenLayer[] = [];
  let weights = 0;
  for (const units of shape.layers) {
    const below = layers.at(-1);
    const rows = below?.columns ?? roundUp(shape.inputs.length, 4);
    const columns = roundUp(units, 8);
    const biases = weights + rows * columns * 4;
    layers.push({
      inputs: below?.units ?? shape.inputs.length,
      units,
      rows,
      columns,
      weights,
      biases,
      source: below?.values ?? encoder.values.address,
      eventStep: below ? rows * 4 : 4,
      unitStep: below ? 4 : CHUNK * 4,
      values: reserve(CHUNK * columns),
      slopes: reserve(CHUNK * columns),
      errors: reserve(CHUNK * columns),
      transposed: reserve(below ? rows * columns : 0),
    });
    weights = biases + columns * 4;
  }
  return {
    encoder,
    layers,
    parameters: layout.reserve("f32", parameterCount(shape.inputs.length, shape.layers, shape.outputs)),
    output: weights,
    logits: layout.reserve("f32", CHUNK),
    zeros: layout.reserve("f32", roundUp(Math.max(...shape.layers), 8)),
    ones: layout.reserve("f32", CHUNK),
  };
}
