import { loadKernels, type MemoryLayout, type MemoryRegion, view } from "../../runtime/kernels.ts";
import type { Features } from "../learner.ts";
import { Encoder, type EncoderPlan } from "./encoder.ts";
import type { NetworkKernel } from "./kernel.ts";
import type { Draws } from "./sampling.ts";

/** Some ascending events, and the place for their inputs: a row for each event. */
interface Table extends Pick<Draws, "features" | "events"> {
  inputs: MemoryRegion<"f32">;
}

export interface TablesPlan {
  encoder: EncoderPlan;
  tables: Table[];
  /** The rows that a chunk takes from a table. */
  rows: MemoryRegion<"u32">;
}

/** Plans a table for each set of events that needs at most `mostValues` floats. */
export function planTables(
  layout: MemoryLayout,
  encoder: EncoderPlan,
  sets: Pick<Draws, "features" | "events">[],
  mostValues: number,
): TablesPlan {
  const tables = sets.flatMap(({ features, events }) => {
    const length = Math.ceil(events.length / encoder.capacity) * encoder.values.length;
    return length > 0 && length <= mostValues ? [{ features, events, inputs: layout.reserve("f32", length) }] : [];
  });
  return { encoder, tables, rows: layout.reserve("u32", encoder.capacity) };
}

/**
 * An encoder for events that training meets many times. It encodes each once, and keeps an event's inputs side by
 * side, where its features lie in as many distant places as there are columns.
 */
export class TabledEncoder extends Encoder {
  readonly #plan: EncoderPlan;
  readonly #kernel: NetworkKernel;
  readonly #rows: Uint32Array;
  readonly #width: number;
  readonly #tables = new Map<Features, { address: number; rowOf: Uint32Array }>();

  constructor(memory: WebAssembly.Memory, { encoder, tables, rows }: TablesPlan) {
    super(memory, encoder);
    const { capacity, values } = encoder;
    this.#plan = encoder;
    this.#kernel = loadKernels("network", memory);
    this.#rows = view(memory, rows);
    this.#width = values.length / capacity;
    for (const { features, events, inputs } of tables) {
      const rowOf = new Uint32Array(events[events.length - 1] + 1);
      for (let row = 0; row < events.length; row++) rowOf[events[row]] = row;
      for (let start = 0; start < events.length; start += capacity) {
        super.load(features, events, start);
        this.#kernel.transpose(inputs.address + 4 * start * this.#width, values.address, this.#width, capacity);
      }
      this.#tables.set(features, { address: inputs.address, rowOf });
    }
  }

  override load(features: Features, events: Uint32Array, start: number): void {
    const table = this.#tables.get(features);
    if (!table) {
      super.load(features, events, start);
      return;
    }
    const { capacity, values } = this.#plan;
    const rows = this.#rows;
    const count = Math.min(capacity, events.length - start);
    for (let at = 0; at < count; at++) rows[at] = table.rowOf[events[start + at]];
    rows.fill(0, count);
    this.#kernel.pickRows(values.address, table.address, rows.byteOffset, capacity, this.#width);
  }
}
