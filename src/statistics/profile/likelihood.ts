import type { Bounds, Objective } from "../../numerics/minimiser.ts";
import { OuterProducts } from "../../numerics/outer-products.ts";
import type { BinnedModel } from "../model.ts";
import { BinTerms } from "./bin-terms.ts";
import { auxiliaryMean, constraintDeviance } from "./deviance.ts";
import { MU, ParameterLayout } from "./layout.ts";
import { Prediction } from "./prediction.ts";

/**
 * −ln L of `data` as a function of the parameters, with the bin factors profiled. It is measured from the saturated
 * model, so it is zero for data that equal their expectation and keeps its digits at any count.
 */
export class Likelihood implements Objective {
  readonly layout: ParameterLayout;
  readonly predictions: Prediction[];
  readonly terms: BinTerms;
  data: Float64Array;
  readonly #predictionsAt: Prediction[][];
  readonly #row: Float64Array;
  readonly #products: OuterProducts;

  constructor(model: BinnedModel) {
    const layout = new ParameterLayout(model);
    this.layout = layout;
    this.predictions = layout.templates.map((placed) => new Prediction(placed));
    this.terms = new BinTerms(layout);
    this.data = new Float64Array(layout.dataSize);
    this.#predictionsAt = layout.binFactors.map((_, bin) =>
      this.predictions.filter(({ firstBin, slots }) => bin >= firstBin && bin < firstBin + slots.length),
    );
    this.#row = new Float64Array(layout.parameters.length);
    this.#products = new OuterProducts(layout.parameters.length);
  }

  bounds(): Bounds {
    const { parameters } = this.layout;
    return {
      lower: Float64Array.from(parameters, ({ lower }) => lower),
      upper: Float64Array.from(parameters, ({ upper }) => upper),
    };
  }

  initial(mu: number): Float64Array {
    return Float64Array.from(this.layout.parameters, ({ initial }, index) => (index === MU ? mu : initial));
  }

  value(x: Float64Array, gradient: Float64Array): number {
    const { terms, data } = this;
    this.#predict(x);
    let total = terms.solve(data);
    gradient.fill(0);
    for (const prediction of this.predictions) {
      prediction.addSlopes(x, terms.slopes, 0, prediction.slots.length, gradient);
    }
    const { parameters } = this.layout;
    for (let index = 0; index < parameters.length; index++) {
      const { constraint } = parameters[index];
      if (!constraint) continue;
      const { datum, gaussian, scale } = constraint;
      total += constraintDeviance(constraint, data[datum], x[index]);
      if (gaussian) gradient[index] += (x[index] - data[datum]) / (scale * scale);
      else gradient[index] += data[datum] > 0 ? scale - data[datum] / x[index] : scale;
    }
    return Number.isNaN(total) ? Infinity : total;
  }

  /** The Gauss-Newton estimate, which leaves out the second derivatives of the yields. */
  curvature(x: Float64Array, matrix: Float64Array): void {
    const { parameters, binCount } = this.layout;
    const size = parameters.length;
    for (let bin = 0; bin < binCount; bin++) {
      this.#products.add(matrix, this.terms.curvature(bin, this.data), this.slopesOfBin(x, bin));
    }
    this.#products.flush(matrix);
    for (let index = 0; index < size; index++) {
      const { constraint } = parameters[index];
      if (!constraint) continue;
      const { datum, gaussian, scale } = constraint;
      const poisson = this.data[datum] > 0 ? this.data[datum] / x[index] ** 2 : scale;
      matrix[index * size + index] += gaussian ? 1 / (scale * scale) : poisson;
    }
  }

  /** The gradient of one bin's mean with its factors held, as of the latest `value`. The array is reused. */
  slopesOfBin(x: Float64Array, bin: number): Float64Array {
    const row = this.#row.fill(0);
    for (const prediction of this.#predictionsAt[bin]) {
      const own = bin - prediction.firstBin;
      prediction.addSlopes(x, this.terms.factors, own, own + 1, row);
    }
    return row;
  }

  /** The expected data at `x`, with the bin factors that best fit `data` or, without any, at 1. */
  expected(x: Float64Array, data?: Float64Array): Float64Array {
    const { yields, factors } = this.terms;
    this.#predict(x);
    if (data) this.terms.solve(data);
    else factors.fill(1);
    const means = yields.slice();
    this.layout.binFactors.forEach((own, bin) => {
      for (const factor of own) {
        means[bin] += factors[factor.datum] * yields[factor.datum];
        means[factor.datum] = auxiliaryMean(factor, factors[factor.datum]);
      }
      means[bin] = Math.max(0, means[bin]);
    });
    this.layout.parameters.forEach(({ constraint }, index) => {
      if (constraint) means[constraint.datum] = auxiliaryMean(constraint, x[index]);
    });
    return means;
  }

  #predict(x: Float64Array): void {
    const yields = this.terms.yields.fill(0);
    for (const prediction of this.predictions) prediction.update(x, yields);
  }
}
