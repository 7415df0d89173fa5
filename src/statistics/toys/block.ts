import { MemoryLayout, type MemoryRegion, view } from "../../runtime/kernels.ts";
import { type KernelMemory, kernelMemory } from "../kernel-memory.ts";
import type { LogRatio } from "./densities.ts";

/** A column has a number for each outcome of a block. */
export interface Column {
  address: number;
  values: Float64Array;
}

/** Writes q̃μ of a block's outcomes for each tested μ, or q₀. `tested` has their log weights under each μ. */
export type BlockStatistic = (block: OutcomeBlock, tested: Column[], q: Float64Array[]) => void;

const inFours = (count: number): number => 4 * Math.ceil(count / 4);

/**
 * A block of outcomes in the kernels' memory, as kernels/outcomes.ts describes it. It is good until the memory's next
 * user, such as a fit, takes over.
 */
export class OutcomeBlock {
  readonly kernels: KernelMemory["kernels"];
  readonly count: number;
  readonly columnBytes: number;
  /** The caller fills this, and then calls `evaluate`. */
  readonly outcomes: Float64Array;
  /** Room for two numbers for each datum. */
  readonly table: Float64Array;
  readonly #size: number;
  readonly #memory: WebAssembly.Memory;
  readonly #forms: MemoryRegion<"f64">;
  readonly #columns: MemoryRegion<"f64">;
  #columnsTaken = 0;

  /** `columns` is the most that will be taken, for linear forms and otherwise. */
  constructor(count: number, size: number, columns: number) {
    const layout = new MemoryLayout();
    const outcomes = layout.reserve("f64", inFours(count) * size + 1);
    const table = layout.reserve("f64", 2 * (size + (size % 2)));
    this.#forms = layout.reserve("f64", (size + 1) * inFours(columns));
    this.#columns = layout.reserve("f64", inFours(count) * (columns + 3));
    const own = kernelMemory(this.#columns);
    own.user = this;
    this.kernels = own.kernels;
    this.count = count;
    this.columnBytes = 8 * inFours(count);
    this.outcomes = view(own.memory, outcomes)
      .fill(0, count * size)
      .subarray(0, count * size);
    this.table = view(own.memory, table);
    this.#size = size;
    this.#memory = own.memory;
  }

  newColumn(): Column {
    const address = this.#columns.address + this.columnBytes * this.#columnsTaken++;
    return { address, values: view(this.#memory, { type: "f64", address, length: this.count }) };
  }

  /** Gives a column of each form's values. They lie one after another. */
  evaluate(forms: LogRatio[]): Column[] {
    const width = inFours(forms.length);
    const table = view(this.#memory, this.#forms).fill(0);
    forms.forEach(({ slopes, offset }, form) => {
      table[form] = -offset;
      for (let datum = 0; datum < slopes.length; datum++) table[(datum + 1) * width + form] = slopes[datum];
    });
    const columns = forms.map(() => this.newColumn());
    const [first, outcomes] = [columns[0].address, this.outcomes.byteOffset];
    this.kernels.linearForms(first, this.columnBytes, outcomes, this.#size, this.#forms.address, width);
    return columns;
  }
}
