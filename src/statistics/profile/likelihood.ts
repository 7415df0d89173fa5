import type { Bounds, Objective } from "../../numerics/minimiser.ts";
import { OuterProducts } from "../../numerics/outer-products.ts";
import type { BinnedModel } from "../model.ts";
import { Cells } from "./cells.ts";
import { auxiliaryMean, constraintDeviance } from "./deviance.ts";
import { Layout, MU } from "./layout.ts";
import { Prediction } from "./prediction.ts";

/**
 * −ln L of `data` as a function of the parameters, with the cell factors profiled. It is measured from the saturated
 * model, so it is zero for data that equal their expectation and keeps its digits at any count.
 */
export class Likelihood implements Objective {
  readonly layout: Layout;
  readonly predictions: Prediction[];
  readonly cells: Cells;
  data: Float64Array;
  readonly #predictionsAt: Prediction[][];
  readonly #row: Float64Array;
  readonly #products: OuterProducts;

  constructor(model: BinnedModel) {
    const layout = new Layout(model);
    this.layout = layout;
    this.predictions = layout.templates.map((placed) => new Prediction(placed));
    this.cells = new Cells(layout);
    this.data = new Float64Array(layout.dataSize);
    this.#predictionsAt = layout.cellFactors.map((_, cell) =>
      this.predictions.filter(({ firstCell, slots }) => cell >= firstCell && cell < firstCell + slots.length),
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
    const { cells, data } = this;
    this.#predict(x);
    let total = cells.solve(data);
    gradient.fill(0);
    for (const prediction of this.predictions) {
      prediction.addSlopes(x, cells.slopes, 0, prediction.slots.length, gradient);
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
    const { parameters, cellCount } = this.layout;
    const size = parameters.length;
    for (let cell = 0; cell < cellCount; cell++) {
      this.#products.add(matrix, this.cells.curvature(cell, this.data), this.slopesOfCell(x, cell));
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

  /** The gradient of one cell's mean with its factors held, as of the latest `value`. The array is reused. */
  slopesOfCell(x: Float64Array, cell: number): Float64Array {
    const row = this.#row.fill(0);
    for (const prediction of this.#predictionsAt[cell]) {
      const own = cell - prediction.firstCell;
      prediction.addSlopes(x, this.cells.factors, own, own + 1, row);
    }
    return row;
  }

  /** The expected data at `x`, with the cell factors that best fit `data` or, without any, at 1. */
  expected(x: Float64Array, data?: Float64Array): Float64Array {
    const { amounts, factors } = this.cells;
    this.#predict(x);
    if (data) this.cells.solve(data);
    else factors.fill(1);
    const means = amounts.slice();
    this.layout.cellFactors.forEach((own, cell) => {
      for (const factor of own) {
        means[cell] += factors[factor.datum] * amounts[factor.datum];
        means[factor.datum] = auxiliaryMean(factor, factors[factor.datum]);
      }
      means[cell] = Math.max(0, means[cell]);
    });
    this.layout.parameters.forEach(({ constraint }, index) => {
      if (constraint) means[constraint.datum] = auxiliaryMean(constraint, x[index]);
    });
    return means;
  }

  #predict(x: Float64Array): void {
    const amounts = this.cells.amounts.fill(0);
    for (const prediction of this.predictions) prediction.update(x, amounts);
  }
}
