// One channel's bins in the kernel's memory. Its yields are a weighted sum of rows of bins, and so are their variances.
import { type MemoryLayout, type MemoryRegion, view } from "../../runtime/kernels.ts";
import { type KernelMemory, memoryOfModule } from "../kernel-memory.ts";

/** The functions of kernels/index.ts. An address is a number of bytes. */
interface FitKernel {
  combineRows(out: number, rows: number, factors: number, count: number, width: number): void;
  projectRows(out: number, rows: number, vector: number, count: number, width: number): void;
  multiplyRows(out: number, a: number, b: number, width: number): void;
  solveBins(found: number, given: number, bins: number, width: number): number;
  binCurvatures(out: number, found: number, given: number, bins: number, width: number): void;
}

/** It is apart from the other kernels' memory, since each evaluation uses both. */
export const fitMemory = memoryOfModule<FitKernel>("fit");

/** Rows of bins, the factor on each, and the slope of −ln L in that factor. */
export class WeightedRows {
  readonly rows: ArrayLike<number>[];
  /** Views of the kernel's memory, as of the latest `load`. */
  factors: Float64Array = new Float64Array();
  slopes: Float64Array = new Float64Array();
  readonly #stride: number;
  readonly #regions: Record<"rows" | "factors" | "slopes", MemoryRegion<"f64">>;
  #kernel!: FitKernel;
  #values!: Float64Array;

  constructor(layout: MemoryLayout, rows: ArrayLike<number>[], stride: number) {
    const room = rows.length + 4;
    this.rows = rows;
    this.#stride = stride;
    const reserve = (length: number): MemoryRegion<"f64"> => layout.reserve("f64", length);
    this.#regions = { rows: reserve(room * stride), factors: reserve(room), slopes: reserve(room) };
  }

  load({ memory, kernels }: KernelMemory<FitKernel>): void {
    const values = view(memory, this.#regions.rows).fill(0);
    for (const [at, row] of this.rows.entries()) values.set(row, at * this.#stride);
    this.factors = view(memory, this.#regions.factors).fill(0);
    this.slopes = view(memory, this.#regions.slopes);
    this.#values = values;
    this.#kernel = kernels;
  }

  /** Makes one row its given values plus these. */
  displace(row: number, offsets: Float64Array): void {
    const [values, given, start] = [this.#values, this.rows[row], row * this.#stride];
    for (let bin = 0; bin < offsets.length; bin++) values[start + bin] = given[bin] + offsets[bin];
  }

  /** Writes the sum of the rows, each times its factor, to an address. */
  combine(out: number): void {
    const { rows, factors } = this.#regions;
    this.#kernel.combineRows(out, rows.address, factors.address, this.rows.length, 8 * this.#stride);
  }

  /** Sets `slopes`, given the address of the slopes in each bin of the sum. */
  project(byBin: number): void {
    const { rows, slopes } = this.#regions;
    this.#kernel.projectRows(slopes.address, rows.address, byBin, this.rows.length, 8 * this.#stride);
  }
}

export class FusedChannel {
  readonly yields: WeightedRows;
  readonly variances: WeightedRows;
  readonly #bins: number;
  /** The numbers in a row, and its bytes. */
  readonly #stride: number;
  readonly #width: number;
  /** What `solveBins` is given and finds; each bin's curvature, and that times a slope; each parameter's slopes. */
  readonly #regions: Record<"given" | "found" | "weights" | "jacobian" | "products", MemoryRegion<"f64">>;
  #kernel!: FitKernel;
  #given!: Float64Array;
  #products!: Float64Array;

  constructor(layout: MemoryLayout, yields: ArrayLike<number>[], variances: ArrayLike<number>[], parameters: number) {
    this.#bins = yields[0].length;
    const stride = 8 * Math.ceil(this.#bins / 8);
    this.#stride = stride;
    this.#width = 8 * stride;
    this.yields = new WeightedRows(layout, yields, stride);
    this.variances = new WeightedRows(layout, variances, stride);
    const rows = (count: number): MemoryRegion<"f64"> => layout.reserve("f64", count * stride);
    this.#regions = {
      given: rows(4),
      found: rows(3),
      weights: rows(2),
      jacobian: rows(parameters + 4),
      products: layout.reserve("f64", parameters + 4),
    };
  }

  load(memory: KernelMemory<FitKernel>): void {
    for (const region of Object.values(this.#regions)) view(memory.memory, region).fill(0);
    this.#kernel = memory.kernels;
    this.#given = view(memory.memory, this.#regions.given);
    this.#products = view(memory.memory, this.#regions.products);
    this.yields.load(memory);
    this.variances.load(memory);
  }

  /** Takes the counts from `firstBin` on and, with variances, the auxiliary data from `firstShift` on. */
  setData(data: Float64Array, firstBin: number, firstShift: number): void {
    this.#given.set(data.subarray(firstBin, firstBin + this.#bins), 2 * this.#stride);
    if (firstShift >= 0) this.#given.set(data.subarray(firstShift, firstShift + this.#bins), 3 * this.#stride);
  }

  /** −ln L of the bins, at the rows' factors. */
  solve(): number {
    const { given, found } = this.#regions;
    this.yields.combine(given.address);
    if (this.variances.rows.length > 0) this.variances.combine(given.address + this.#width);
    return this.#kernel.solveBins(found.address, given.address, this.#bins, this.#width);
  }

  /** Sets the rows' slopes, as of the latest `solve`. */
  project(): void {
    this.yields.project(this.#regions.found.address);
    this.variances.project(this.#regions.found.address + this.#width);
  }

  /** Adds the Gauss-Newton curvature. `setFactors` puts in the factors' place their derivatives by one parameter. */
  addCurvature(matrix: Float64Array, size: number, setFactors: (parameter: number) => void): void {
    const { given, found, weights, jacobian, products } = this.#regions;
    const [kernel, width] = [this.#kernel, this.#width];
    kernel.binCurvatures(weights.address, found.address, given.address, this.#bins, width);
    for (let row = 0; row < size; row++) {
      setFactors(row);
      this.yields.combine(jacobian.address + row * width);
      kernel.multiplyRows(weights.address + width, weights.address, jacobian.address + row * width, width);
      kernel.projectRows(products.address, jacobian.address, weights.address + width, row + 1, width);
      for (let column = 0; column <= row; column++) matrix[row * size + column] += this.#products[column];
    }
  }
}
