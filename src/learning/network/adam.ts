import { loadKernels, type MemoryLayout, type MemoryRegion, view } from "../../runtime/kernels.ts";
import type { Frame } from "./frame.ts";
import type { NetworkKernel } from "./kernel.ts";

const MEAN_MEMORY = 0.9;
const SQUARE_MEMORY = 0.999;
/** The frames follow the gradient at each of this many first steps, and then once in as many. */
const FOLLOWING_STEPS = 16;

type AdamPlan = Record<"parameters" | "means" | "squares" | "sums", MemoryRegion<"f32">>;

/** The length of `parameters` is a multiple of 4. */
export function planAdam(layout: MemoryLayout, parameters: MemoryRegion<"f32">): AdamPlan {
  const [means, squares, sums] = Array.from({ length: 3 }, () => layout.reserve("f32", parameters.length));
  return { parameters, means, squares, sums };
}

/** Adam, with a mean of the parameters over its steps, which is less noisy (Polyak and Juditsky, 1992). */
export class Adam {
  readonly #memory: WebAssembly.Memory;
  readonly #plan: AdamPlan;
  readonly #kernel: NetworkKernel;
  readonly #frames: Frame[];
  #steps = 0;
  #stepsSummed = 0;

  /** It steps along the axes of `frames`, for the layers that have one. */
  constructor(memory: WebAssembly.Memory, plan: AdamPlan, frames: Frame[] = []) {
    this.#memory = memory;
    this.#frames = frames;
    this.#plan = plan;
    this.#kernel = loadKernels("network", memory);
  }

  /** `gradient` lies in the same memory, and is overwritten. Every parameter also shrinks by the share `rate × decay`. */
  step(gradient: Float32Array, rate: number, decay: number): void {
    const { parameters, means, squares, sums } = this.#plan;
    const { address, length } = parameters;
    this.#steps++;
    const meanShare = (1 - MEAN_MEMORY) / (1 - MEAN_MEMORY ** this.#steps);
    const squareShare = (1 - SQUARE_MEMORY) / (1 - SQUARE_MEMORY ** this.#steps);
    const { adam, takeStep, addInto } = this.#kernel;
    const shrinkage = Math.min(rate * decay, 0.5);
    const follows = this.#steps <= FOLLOWING_STEPS || this.#steps % FOLLOWING_STEPS === 0;
    for (const frame of this.#frames) {
      if (follows) frame.follow(gradient);
      frame.turn(gradient, "along");
    }
    adam(gradient.byteOffset, means.address, squares.address, length, meanShare, squareShare);
    for (const frame of this.#frames) frame.turn(gradient, "back");
    takeStep(address, gradient.byteOffset, length, rate, shrinkage);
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
