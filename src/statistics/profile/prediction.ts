import { addScaled } from "../../numerics/vectors.ts";
import { type CoefficientSlopes, monomialsOf, Polynomials } from "../../ratios/morphing/polynomial.ts";
import { coefficientsOf, type Parameterisation, slopesOf } from "../../ratios/parameterisation.ts";
import { coefficientOf } from "../model.ts";
import { ROUNDING, Scaling, ShapeShifts, type Variation } from "./interpolation.ts";
import type { ParameterLayout, PlacedTemplate } from "./layout.ts";

/** Coefficients of any form, whose slopes are differences. */
function byDifferences(parameterisation: Parameterisation): CoefficientSlopes {
  const coefficients = coefficientsOf(parameterisation);
  let point = parameterisation.nominal;
  const values = Float64Array.from(coefficients(point));
  const slopes = point.map(() => values.slice());
  return {
    values,
    moveTo(moved) {
      point = point.map((_, at) => moved[at]);
      values.set(coefficients(point));
    },
    slopes() {
      for (const [at, slope] of slopesOf(coefficients, point, parameterisation.ranges).entries()) slopes[at].set(slope);
      return slopes;
    },
  };
}

/** The coefficients of one parameterisation and their slopes, which all its templates share. */
export class SharedCoefficients {
  /** The place of each of its parameters. */
  readonly parameters: number[];
  readonly values: Float64Array;
  readonly #coefficients: CoefficientSlopes;
  readonly #point: Float64Array;
  #slopes?: Float64Array[];

  constructor(parameterisation: Parameterisation, layout: ParameterLayout) {
    this.parameters = parameterisation.parameters.map((name) => layout.indexOf(name));
    const monomials = monomialsOf(parameterisation);
    this.#coefficients = monomials
      ? new Polynomials(monomials, this.parameters.length)
      : byDifferences(parameterisation);
    this.values = this.#coefficients.values;
    this.#point = new Float64Array(this.parameters.length).fill(Number.NaN);
  }

  update(x: Float64Array): void {
    const point = this.#point;
    let hasMoved = false;
    for (let at = 0; at < point.length; at++) {
      hasMoved ||= point[at] !== x[this.parameters[at]];
      point[at] = x[this.parameters[at]];
    }
    if (!hasMoved) return;
    this.#coefficients.moveTo(point);
    this.#slopes = undefined;
  }

  /** By parameter and then coefficient. */
  get slopes(): Float64Array[] {
    this.#slopes ??= this.#coefficients.slopes();
    return this.#slopes;
  }
}

/** One template's yields as a function of the parameters: scale × shifted shape × the parameters of each bin. */
export class Prediction {
  readonly firstBin: number;
  readonly slots: Int32Array;
  /** As of the latest `update`, and before any bin factor. */
  readonly yields: Float64Array;
  /** Added to the template's yields, to stand for another simulation. `displace` puts a change into effect. */
  readonly offsets: Float64Array;
  /** The factor on the whole template, as of the latest `update`. */
  scale = Number.NaN;
  readonly #nominal: number[];
  readonly #coefficient?: { shared: SharedCoefficients; index: number };
  /** The scale without the coefficient. */
  #otherFactors = Number.NaN;
  #isDisplaced = false;
  readonly #scalings: Scaling[] = [];
  readonly #scaleParameters: Int32Array;
  readonly #shifts?: ShapeShifts;
  readonly #binParameters: Int32Array[] = [];
  readonly #shape: Float64Array;
  readonly #binProduct: Float64Array;
  readonly #binWeights: Float64Array;
  readonly #scaleSlopes: Float64Array;

  constructor({ template, firstBin, slots, parameters }: PlacedTemplate, shared: Map<string, SharedCoefficients>) {
    this.firstBin = firstBin;
    this.slots = slots;
    this.#nominal = template.yields;
    this.offsets = new Float64Array(slots.length);
    const coefficient = coefficientOf(template);
    if (coefficient)
      this.#coefficient = { shared: shared.get(coefficient.name) as SharedCoefficients, index: coefficient.index };
    this.#shape = new Float64Array(template.yields);
    this.yields = new Float64Array(slots.length);
    this.#binProduct = new Float64Array(slots.length).fill(1);
    this.#binWeights = new Float64Array(slots.length);
    const variations: Variation[] = [];
    template.modifiers.forEach((modifier, index) => {
      const parameter = parameters[index];
      if (modifier.type === "coefficient") return;
      if (typeof parameter !== "number") {
        if (parameter.length > 0) this.#binParameters.push(parameter);
      } else if (modifier.type === "histosys") variations.push({ parameter, up: modifier.up, down: modifier.down });
      else this.#scalings.push(new Scaling(parameter, modifier.type === "normsys" ? modifier : undefined));
    });
    if (variations.length > 0) this.#shifts = new ShapeShifts(template.yields, variations);
    this.#scaleParameters = Int32Array.from(this.#scalings, ({ parameter }) => parameter);
    this.#scaleSlopes = new Float64Array(this.#scalings.length);
  }

  displace(): void {
    this.#isDisplaced = true;
    this.#shifts?.forget();
    for (let bin = 0; bin < this.offsets.length; bin++) this.#shape[bin] = this.#nominal[bin] + this.offsets[bin];
  }

  /** Computes the yields at `x`, and adds each to its slot of `slotYields`. */
  update(x: Float64Array, slotYields: Float64Array): void {
    const { slots, yields } = this;
    const shape = this.#shape;
    const binProduct = this.#binProduct;
    this.#updateScale(x);
    if (this.#shifts?.update(x, shape) && this.#isDisplaced) addScaled(shape, 1, this.offsets);
    if (this.#binParameters.length > 0) {
      for (let bin = 0; bin < slots.length; bin++) binProduct[bin] = this.#productAt(x, bin);
    }
    const scale = this.scale;
    for (let bin = 0; bin < slots.length; bin++) {
      const events = scale * shape[bin] * binProduct[bin];
      yields[bin] = events;
      slotYields[slots[bin]] += events;
    }
  }

  /** Adds to `slopes` the gradient of Σ weights[slot] × yield, over this template's bins in [from, to). */
  addSlopes(x: Float64Array, weights: Float64Array, from: number, to: number, slopes: Float64Array): void {
    const { slots } = this;
    const shape = this.#shape;
    const scale = this.scale;
    const binProduct = this.#binProduct;
    const binWeights = this.#binWeights;
    let total = 0;
    for (let bin = from; bin < to; bin++) {
      const weight = weights[slots[bin]] * binProduct[bin];
      binWeights[bin] = weight;
      total += weight * shape[bin];
    }
    this.#shifts?.addSlopes(binWeights, from, to, scale, slopes);
    this.addScaleSlopes(total, slopes);
    for (const parameters of this.#binParameters) {
      for (let bin = from; bin < to; bin++) {
        if (parameters[bin] < 0) continue;
        slopes[parameters[bin]] += weights[slots[bin]] * scale * shape[bin] * this.#productAt(x, bin, parameters);
      }
    }
  }

  /** Adds `weight` times the gradient of the scale. */
  addScaleSlopes(weight: number, slopes: Float64Array): void {
    const scaleParameters = this.#scaleParameters;
    const scaleSlopes = this.#scaleSlopes;
    for (let k = 0; k < scaleSlopes.length; k++) slopes[scaleParameters[k]] += weight * scaleSlopes[k];
    if (!this.#coefficient) return;
    const { shared, index } = this.#coefficient;
    const { parameters, slopes: ofCoefficients } = shared;
    for (let k = 0; k < parameters.length; k++)
      slopes[parameters[k]] += weight * this.#otherFactors * ofCoefficients[k][index];
  }

  /** Whether each variation down is the mirror image of that up. */
  get isSymmetric(): boolean {
    return this.#scalings.every(({ even }) => Math.abs(even) <= ROUNDING) && (this.#shifts?.isSymmetric ?? true);
  }

  /** Adds to `slopes` the derivatives of Σ weights[slot] × yield by bend(α) of each parameter. */
  addEvenSlopes(weights: Float64Array, slopes: Float64Array): void {
    const { slots, yields } = this;
    let total = 0;
    for (let bin = 0; bin < slots.length; bin++) {
      const weight = weights[slots[bin]];
      total += weight * yields[bin];
      this.#shifts?.addEvenSlopes(bin, weight * this.#binProduct[bin] * this.scale, slopes);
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
    const coefficient = this.#coefficient ? this.#coefficient.shared.values[this.#coefficient.index] : 1;
    this.#otherFactors = before;
    this.scale = before * coefficient;
    for (let k = scalings.length - 1, after = coefficient; k >= 0; after *= scalings[k--].value)
      this.#scaleSlopes[k] *= after;
  }

  #productAt(x: Float64Array, bin: number, without?: Int32Array): number {
    let product = 1;
    for (const parameters of this.#binParameters) {
      if (parameters !== without && parameters[bin] >= 0) product *= x[parameters[bin]];
    }
    return product;
  }
}
