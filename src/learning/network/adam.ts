import { type Layout, loadKernels, type Region, view } from "../../runtime/kernels.ts";
import type { NetworkKernel } from "./kernel.ts";

const MEAN_MEMORY = 0.9;
const SQUARE_MEMORY = 0.999;

type AdamPlan = Record<"parameters" | "means" | "squares" | "sums", Region<"f32">>;

/** The length of `parameters` is a multiple of 4. */
export function planAdam(layout: Layout, parameters: Region<"f32">): AdamPlan {
  const [means, squares, sums] = Array.from({ length: 3 }, () => layout.reserve("f32", parameters.length));
  return { parameters, means, squares, sums };
}

/** Adam, with a mean of the parameters over its steps, which is less noisy (Polyak and Juditsky, 1992). */
export class Adam {
  readonly #memory: WebAssembly.Memory;
  readonly #plan: AdamPlan;
  readonly #kernel: NetworkKernel;
  #steps = 0;
  #stepsSummed = 0;

  constructor(memory: WebAssembly.Memory, plan: AdamPlan) {
    this.#memory = memory;
    this.#plan = plan;
    this.#kernel = loadKernels("network", memory);
  }

  /** `gradient` lies in the same memory. Every parameter also shrinks by the share `rate × decay`. */
  step(gradient: Float32Array, rate: number, decay: number): void {
    const { parameters, means, squares, sums } = this.#plan;
    const { address, length } = parameters;
    this.#steps++;
    const meanShare = (1 - MEAN_MEMORY) / (1 - MEAN_MEMORY ** this.#steps);
    const squareShare = (1 - SQUARE_MEMORY) / (1 - SQUARE_MEMORY ** this.#steps);
    const { adam, addInto } = this.#kernel;
    const shrinkage = Math.min(rate * decay, 0.5);
    adam(address, gradient.byteOffset, means.address, squares.address, length, meanShare, squareShare, rate, shrinkage);
    addInto(sums.address, address, length);
    this.#stepsSummed++;
  }

  /** The mean of the parameters over the steps since the last call, or the present ones if there were none. */
  average(): Float32Array {
    if (this.#stepsSummed === 0) return view(this.#memory, this.#plan.parameters).slice();
    const sums = view(this.#memory, this.#plan.sums);
    const average = sums.map((sum) => sum / this.#stepsSummed);
    sums.fill(0);
    this.#stepsSummed = 0;
    return average;
  }
}
