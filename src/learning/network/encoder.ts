import { loadKernels, type MemoryLayout, type MemoryRegion, view } from "../../runtime/kernels.ts";
import { gatherInto } from "../indices.ts";
import type { Features } from "../learner.ts";
import type { Input } from "./inputs.ts";
import type { NetworkKernel } from "./kernel.ts";

export interface EncoderPlan {
  inputs: readonly Input[];
  /** The events encoded at once, a multiple of 4. */
  capacity: number;
  /** A row of events for each feature. */
  raw: MemoryRegion<"f32">;
  /** A row of events for each input, then rows of zeros up to a multiple of 4. */
  values: MemoryRegion<"f32">;
}

export const planEncoder = (layout: MemoryLayout, inputs: readonly Input[], capacity: number): EncoderPlan => ({
  inputs,
  capacity,
  raw: layout.reserve("f32", (inputs[inputs.length - 1].feature + 1) * capacity),
  values: layout.reserve("f32", Math.ceil(inputs.length / 4) * 4 * capacity),
});

/** Gathers events from the feature columns and turns them into a network's inputs. */
export class Encoder {
  readonly #plan: EncoderPlan;
  readonly #kernel: NetworkKernel;
  readonly #rows: Float32Array[];

  constructor(memory: WebAssembly.Memory, plan: EncoderPlan) {
    this.#plan = plan;
    this.#kernel = loadKernels("network", memory);
    const raw = view(memory, plan.raw);
    this.#rows = Array.from({ length: raw.length / plan.capacity }, (_, feature) =>
      raw.subarray(feature * plan.capacity),
    );
  }

  /** Fills the plan's `values` with as many of `events` as fit, from `start` on. */
  load(features: Features, events: Uint32Array, start: number): void {
    const { inputs, capacity, raw, values } = this.#plan;
    const chosen = events.subarray(start, start + capacity);
    for (let feature = 0; feature < features.length; feature++)
      gatherInto(features[feature], chosen, this.#rows[feature]);
    for (let row = 0; row < inputs.length; row++) {
      const { feature, placeholder, centre, width, gain, offset, missing } = inputs[row];
      const to = values.address + row * capacity * 4;
      const from = raw.address + feature * capacity * 4;
      this.#kernel.encode(to, from, capacity, placeholder, centre, width, gain, offset, missing);
    }
  }
}
