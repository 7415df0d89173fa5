import { type CoefficientSlopes, monomialsOf, Polynomials } from "../../ratios/morphing/polynomial.ts";
import { coefficientsOf, type Parameterisation, slopesOf } from "../../ratios/parameterisation.ts";
import { coefficientOf } from "../model.ts";
import type { Interpolation } from "./interpolation.ts";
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

/** A template's place among the rates and the shifts of its model. */
export interface InterpolationPlace {
  interpolation: Interpolation;
  index: number;
  firstEntry: number;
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
  /** The nominal yields with their offsets. */
  readonly #unshifted: Float64Array;
  readonly #interpolation: Interpolation;
  readonly #index: number;
  readonly #firstEntry: number;
  readonly #coefficient?: { shared: SharedCoefficients; index: number };
  /** The scale without the coefficient. */
  #otherFactors = Number.NaN;
  /** The parameters that are factors on the whole template, and the slope of the scale in each. */
  readonly #factors: Int32Array;
  readonly #factorSlopes: Float64Array;
  readonly #binParameters: Int32Array[] = [];
  readonly #binProduct: Float64Array;

  constructor(
    { template, firstBin, slots, parameters }: PlacedTemplate,
    shared: Map<string, SharedCoefficients>,
    { interpolation, index, firstEntry }: InterpolationPlace,
  ) {
    this.firstBin = firstBin;
    this.slots = slots;
    this.#nominal = template.yields;
    this.#unshifted = new Float64Array(template.yields);
    this.#interpolation = interpolation;
    this.#index = index;
    this.#firstEntry = firstEntry;
    this.offsets = new Float64Array(slots.length);
    const coefficient = coefficientOf(template);
    if (coefficient)
      this.#coefficient = { shared: shared.get(coefficient.name) as SharedCoefficients, index: coefficient.index };
    this.yields = new Float64Array(slots.length);
    this.#binProduct = new Float64Array(slots.length).fill(1);
    const factors: number[] = [];
    template.modifiers.forEach(({ type }, at) => {
      const parameter = parameters[at];
      if (typeof parameter !== "number") {
        if (parameter.length > 0) this.#binParameters.push(parameter);
      } else if (type === "normfactor" || type === "lumi") factors.push(parameter);
    });
    this.#factors = new Int32Array(factors);
    this.#factorSlopes = new Float64Array(factors.length);
  }

  displace(): void {
    for (let bin = 0; bin < this.offsets.length; bin++) this.#unshifted[bin] = this.#nominal[bin] + this.offsets[bin];
  }

  /** Computes the yields at `x`, where the interpolation must be already, and adds each to its slot of `slotYields`. */
  update(x: Float64Array, slotYields: Float64Array): void {
    const { slots, yields } = this;
    const { shifts } = this.#interpolation;
    const unshifted = this.#unshifted;
    const binProduct = this.#binProduct;
    this.#updateScale(x);
    if (this.#binParameters.length > 0) {
      for (let bin = 0; bin < slots.length; bin++) binProduct[bin] = this.#productAt(x, bin);
    }
    const scale = this.scale;
    for (let bin = 0, entry = this.#firstEntry; bin < slots.length; bin++, entry++) {
      const events = scale * (unshifted[bin] + shifts[entry]) * binProduct[bin];
      yields[bin] = events;
      slotYields[slots[bin]] += events;
    }
  }

  /** Adds the gradient of Σ weights[slot] × yield. The variations' part is left in the weights of the interpolation. */
  addSlopes(x: Float64Array, weights: Float64Array, slopes: Float64Array): void {
    const { slots, scale } = this;
    const { shifts, shapeWeights } = this.#interpolation;
    const unshifted = this.#unshifted;
    const binProduct = this.#binProduct;
    let total = 0;
    for (let bin = 0, entry = this.#firstEntry; bin < slots.length; bin++, entry++) {
      const weight = weights[slots[bin]] * binProduct[bin];
      shapeWeights[entry] = weight * scale;
      total += weight * (unshifted[bin] + shifts[entry]);
    }
    this.addScaleSlopes(total, slopes);
    if (this.#binParameters.length > 0) this.#addBinSlopes(x, weights, slopes, 0);
  }

  /** Adds `weight` times the gradient of the scale, in the same way. */
  addScaleSlopes(weight: number, slopes: Float64Array): void {
    this.#interpolation.rateWeights[this.#index] += weight * this.scale;
    this.#addFactorSlopes(weight, slopes, 0);
  }

  /** Adds the gradient of factors[slot] × yield to the row of each bin. The variations' part is left to the interpolation. */
  addJacobian(x: Float64Array, factors: Float64Array, jacobian: Float64Array): void {
    const { slots, scale } = this;
    const { shifts, byLogRate, byShift, rowLength } = this.#interpolation;
    for (let bin = 0, entry = this.#firstEntry; bin < slots.length; bin++, entry++) {
      const factor = factors[slots[bin]] * this.#binProduct[bin];
      const unscaled = factor * (this.#unshifted[bin] + shifts[entry]);
      byShift[entry] = factor * scale;
      byLogRate[entry] = unscaled * scale;
      this.#addFactorSlopes(unscaled, jacobian, (this.firstBin + bin) * rowLength);
    }
    if (this.#binParameters.length > 0) this.#addBinSlopes(x, factors, jacobian, rowLength);
  }

  #addFactorSlopes(weight: number, slopes: Float64Array, start: number): void {
    const factors = this.#factors;
    const factorSlopes = this.#factorSlopes;
    for (let k = 0; k < factors.length; k++) slopes[start + factors[k]] += weight * factorSlopes[k];
    if (!this.#coefficient) return;
    const { shared, index } = this.#coefficient;
    const { parameters, slopes: ofCoefficients } = shared;
    for (let k = 0; k < parameters.length; k++)
      slopes[start + parameters[k]] += weight * this.#otherFactors * ofCoefficients[k][index];
  }

  /** With a `rowLength` of 0, all bins add to one gradient. */
  #addBinSlopes(x: Float64Array, weights: Float64Array, slopes: Float64Array, rowLength: number): void {
    const { slots, scale, firstBin } = this;
    const { shifts } = this.#interpolation;
    for (const parameters of this.#binParameters) {
      for (let bin = 0; bin < slots.length; bin++) {
        if (parameters[bin] < 0) continue;
        const shape = this.#unshifted[bin] + shifts[this.#firstEntry + bin];
        slopes[(firstBin + bin) * rowLength + parameters[bin]] +=
          weights[slots[bin]] * scale * shape * this.#productAt(x, bin, parameters);
      }
    }
  }

  /** A factor may be zero, so the slopes come from the products before and after each and not from a division. */
  #updateScale(x: Float64Array): void {
    const factors = this.#factors;
    const slopes = this.#factorSlopes;
    let before = this.#interpolation.rates[this.#index];
    for (let k = 0; k < factors.length; k++) {
      slopes[k] = before;
      before *= x[factors[k]];
    }
    const coefficient = this.#coefficient ? this.#coefficient.shared.values[this.#coefficient.index] : 1;
    this.#otherFactors = before;
    this.scale = before * coefficient;
    for (let k = factors.length - 1, after = coefficient; k >= 0; after *= x[factors[k--]]) slopes[k] *= after;
  }

  #productAt(x: Float64Array, bin: number, without?: Int32Array): number {
    let product = 1;
    for (const parameters of this.#binParameters) {
      if (parameters !== without && parameters[bin] >= 0) product *= x[parameters[bin]];
    }
    return product;
  }
}
