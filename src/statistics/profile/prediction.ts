import { ROUNDING, Scaling, Shifts, type Variation } from "./interpolation.ts";
import type { PlacedTemplate } from "./layout.ts";

/** One template's yields as a function of the parameters: scale × shifted shape × the parameters of each cell. */
export class Prediction {
  readonly firstCell: number;
  readonly slots: Int32Array;
  /** As of the latest `update`, and before any cell factor. */
  readonly yields: Float64Array;
  readonly #scalings: Scaling[] = [];
  readonly #scaleParameters: Int32Array;
  readonly #shifts?: Shifts;
  readonly #cellParameters: Int32Array[] = [];
  readonly #shape: Float64Array;
  readonly #cellProduct: Float64Array;
  readonly #scaleSlopes: Float64Array;
  #scale = Number.NaN;

  constructor({ template, firstCell, slots, parameters }: PlacedTemplate) {
    this.firstCell = firstCell;
    this.slots = slots;
    this.#shape = new Float64Array(template.yields);
    this.yields = new Float64Array(slots.length);
    this.#cellProduct = new Float64Array(slots.length).fill(1);
    const variations: Variation[] = [];
    template.modifiers.forEach((modifier, index) => {
      const parameter = parameters[index];
      if (typeof parameter !== "number") {
        if (parameter.length > 0) this.#cellParameters.push(parameter);
      } else if (modifier.type === "histosys") variations.push({ parameter, up: modifier.up, down: modifier.down });
      else this.#scalings.push(new Scaling(parameter, modifier.type === "normsys" ? modifier : undefined));
    });
    if (variations.length > 0) this.#shifts = new Shifts(template.yields, variations);
    this.#scaleParameters = Int32Array.from(this.#scalings, ({ parameter }) => parameter);
    this.#scaleSlopes = new Float64Array(this.#scalings.length);
  }

  /** Computes the yields at `x`, and adds each to its slot of `amounts`. */
  update(x: Float64Array, amounts: Float64Array): void {
    const { slots, yields } = this;
    const shape = this.#shape;
    const cellProduct = this.#cellProduct;
    this.#updateScale(x);
    this.#shifts?.update(x, shape);
    if (this.#cellParameters.length > 0) {
      for (let cell = 0; cell < slots.length; cell++) cellProduct[cell] = this.#productAt(x, cell);
    }
    const scale = this.#scale;
    for (let cell = 0; cell < slots.length; cell++) {
      yields[cell] = scale * shape[cell] * cellProduct[cell];
      amounts[slots[cell]] += yields[cell];
    }
  }

  /** Adds to `slopes` the gradient of Σ weights[slot] × yield, over this template's cells in [from, to). */
  addSlopes(x: Float64Array, weights: Float64Array, from: number, to: number, slopes: Float64Array): void {
    const { slots } = this;
    const shape = this.#shape;
    const scale = this.#scale;
    let total = 0;
    for (let cell = from; cell < to; cell++) {
      const weight = weights[slots[cell]] * this.#cellProduct[cell];
      total += weight * shape[cell];
      this.#shifts?.addSlopes(cell, weight * scale, slopes);
    }
    const scaleParameters = this.#scaleParameters;
    const scaleSlopes = this.#scaleSlopes;
    for (let k = 0; k < scaleSlopes.length; k++) slopes[scaleParameters[k]] += total * scaleSlopes[k];
    for (const parameters of this.#cellParameters) {
      for (let cell = from; cell < to; cell++) {
        if (parameters[cell] < 0) continue;
        slopes[parameters[cell]] += weights[slots[cell]] * scale * shape[cell] * this.#productAt(x, cell, parameters);
      }
    }
  }

  /** Whether each variation down is the mirror image of that up. */
  get isSymmetric(): boolean {
    return this.#scalings.every(({ even }) => Math.abs(even) <= ROUNDING) && (this.#shifts?.isSymmetric ?? true);
  }

  /** Adds to `slopes` the derivatives of Σ weights[slot] × yield by bend(α) of each parameter. */
  addEvenSlopes(weights: Float64Array, slopes: Float64Array): void {
    const { slots, yields } = this;
    let total = 0;
    for (let cell = 0; cell < slots.length; cell++) {
      const weight = weights[slots[cell]];
      total += weight * yields[cell];
      this.#shifts?.addEvenSlopes(cell, weight * this.#cellProduct[cell] * this.#scale, slopes);
    }
    for (const { parameter, even } of this.#scalings) slopes[parameter] += total * even;
  }

  /** A factor may be zero, so the slopes come from the products before and after each and not from a division. */
  #updateScale(x: Float64Array): void {
    const scalings = this.#scalings;
    let before = 1;
    for (let k = 0; k < scalings.length; k++) {
      scalings[k].update(x);
      this.#scaleSlopes[k] = before * scalings[k].slope;
      before *= scalings[k].value;
    }
    this.#scale = before;
    for (let k = scalings.length - 1, after = 1; k >= 0; after *= scalings[k--].value) this.#scaleSlopes[k] *= after;
  }

  #productAt(x: Float64Array, cell: number, without?: Int32Array): number {
    let product = 1;
    for (const parameters of this.#cellParameters) {
      if (parameters !== without && parameters[cell] >= 0) product *= x[parameters[cell]];
    }
    return product;
  }
}
