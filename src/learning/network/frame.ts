import { loadKernels, type MemoryLayout, type MemoryRegion, view } from "../../runtime/kernels.ts";
import type { NetworkKernel } from "./kernel.ts";
import { type HiddenLayer, roundUp } from "./plan.ts";

/** Square matrices for one side of a layer: its gradients' second moments, and their principal axes as rows and as columns. */
interface Side extends Record<"moments" | "axes" | "transposed", MemoryRegion<"f32">> {
  size: number;
}

export interface FramePlan {
  /** Where the layer's matrix starts among the parameters, in floats. Its last row holds the biases. */
  start: number;
  rows: number;
  columns: number;
  inputs?: Side;
  units?: Side;
  /** The matrix with rows of zeros up to a multiple of 8, and room to work. */
  padded: MemoryRegion<"f32">;
  spare: MemoryRegion<"f32">;
  square: MemoryRegion<"f32">;
  zeros: MemoryRegion<"f32">;
}

/** Turning a side of more than `widest` would cost as much as the batch itself. */
export function planFrame(layout: MemoryLayout, { weights, rows, columns }: HiddenLayer, widest: number): FramePlan {
  const height = roundUp(rows + 1, 8);
  const reserve = (length: number): MemoryRegion<"f32"> => layout.reserve("f32", length);
  const side = (size: number): Side => {
    const [moments, axes, transposed] = Array.from({ length: 3 }, () => reserve(size * size));
    return { size, moments, axes, transposed };
  };
  return {
    start: weights / 4,
    rows: rows + 1,
    columns,
    inputs: rows <= widest ? side(height) : undefined,
    units: columns <= widest ? side(columns) : undefined,
    padded: reserve(height * columns),
    spare: reserve(height * columns),
    square: reserve(Math.min(widest + 8, Math.max(height, columns)) ** 2),
    zeros: reserve(Math.max(height, columns)),
  };
}

/** The least share that one gradient takes in the moments. */
const LEAST_SHARE = 0.2;

/**
 * The principal axes of one layer's gradients, among its inputs and among its units. A layer's inputs are strongly
 * correlated, and so are its errors. Adam, which scales each coordinate alone, needs about a third of the steps
 * when its coordinates lie along these axes (SOAP: Vyas et al., arXiv:2409.11321).
 */
export class Frame {
  readonly #plan: FramePlan;
  readonly #kernel: NetworkKernel;
  readonly #padded: Float32Array;
  readonly #spare: Float32Array;
  #followed = 0;

  constructor(memory: WebAssembly.Memory, plan: FramePlan) {
    this.#plan = plan;
    this.#kernel = loadKernels("network", memory);
    this.#padded = view(memory, plan.padded).subarray(0, plan.rows * plan.columns);
    this.#spare = view(memory, plan.spare).subarray(0, plan.rows * plan.columns);
    for (const { size, axes, transposed } of [plan.inputs ?? [], plan.units ?? []].flat()) {
      for (const matrix of [view(memory, axes), view(memory, transposed)]) {
        for (let at = 0; at < size; at++) matrix[at * (size + 1)] = 1;
      }
    }
  }

  /** Takes this gradient into the moments, and moves the axes towards theirs by a step of orthogonal iteration. */
  follow(gradient: Float32Array): void {
    const { rows, columns, inputs, units, padded, spare, square, zeros } = this.#plan;
    const { product, transpose } = this.#kernel;
    const share = Math.max(1 / ++this.#followed, LEAST_SHARE);
    this.#padded.set(this.#partOf(gradient));
    if (inputs) {
      transpose(spare.address, padded.address, inputs.size, columns);
      product(
        square.address,
        padded.address,
        4 * columns,
        4,
        spare.address,
        zeros.address,
        inputs.size,
        columns,
        inputs.size,
      );
      this.#iterate(inputs, share);
    }
    if (units) {
      product(square.address, padded.address, 4, 4 * columns, padded.address, zeros.address, columns, rows, columns);
      this.#iterate(units, share);
    }
  }

  /** Rewrites the layer's part of an array that is laid out as the parameters are. */
  turn(values: Float32Array, way: "along" | "back"): void {
    const { rows, columns, inputs, units, padded, spare, zeros } = this.#plan;
    const { product } = this.#kernel;
    const [part, height] = [this.#partOf(values), roundUp(rows, 4)];
    this.#padded.set(part);
    if (units) {
      const axes = way === "along" ? units.transposed : units.axes;
      product(spare.address, padded.address, 4 * columns, 4, axes.address, zeros.address, height, columns, columns);
    } else this.#spare.set(part);
    if (inputs) {
      const axes = way === "along" ? inputs.axes : inputs.transposed;
      product(padded.address, axes.address, 4 * inputs.size, 4, spare.address, zeros.address, height, rows, columns);
    }
    part.set(inputs ? this.#padded : this.#spare);
  }

  #partOf(values: Float32Array): Float32Array {
    return values.subarray(this.#plan.start, this.#plan.start + this.#padded.length);
  }

  #iterate({ size, moments, axes, transposed }: Side, share: number): void {
    const { square, zeros } = this.#plan;
    const { blendMoments, product, orthonormalise, transpose } = this.#kernel;
    blendMoments(moments.address, square.address, size, share);
    product(square.address, axes.address, 4 * size, 4, moments.address, zeros.address, size, size, size);
    orthonormalise(axes.address, square.address, size);
    transpose(transposed.address, axes.address, size, size);
  }
}
