import { dot } from "../../numerics/vectors.ts";
import type { Parameterisation } from "../parameterisation.ts";
import { termValues } from "./terms.ts";

/** Coefficients and their slopes, as of the latest `moveTo`. The arrays are reused. */
export interface CoefficientSlopes {
  moveTo(point: Float64Array): void;
  readonly values: Float64Array;
  /** By parameter and then coefficient. */
  slopes(): Float64Array[];
}

/** A product of parameters, and its factor in each coefficient. */
export interface Monomial {
  /** The parameters by index, with repeats. */
  factors: number[];
  column: Float64Array;
}

/** The coefficients of a morphing of one basis, as polynomials in its free couplings. It allocates nothing as it runs. */
export class Polynomials implements CoefficientSlopes {
  readonly values: Float64Array;
  /** For each monomial, the parameters that it multiplies, with repeats. */
  readonly #monomials: number[][];
  /** By coefficient and then monomial, and the other way about. */
  readonly #rows: Float64Array[];
  readonly #columns: Float64Array[];
  readonly #products: Float64Array;
  readonly #slopes: Float64Array[];
  readonly #point: Float64Array;

  constructor(monomials: Monomial[], parameterCount: number) {
    this.#monomials = monomials.map(({ factors }) => factors);
    this.#columns = monomials.map(({ column }) => column);
    this.values = this.#columns[0].slice();
    this.#rows = Array.from(this.values, (_, row) => Float64Array.from(this.#columns, (column) => column[row]));
    this.#products = new Float64Array(monomials.length);
    this.#slopes = Array.from({ length: parameterCount }, () => this.values.slice());
    this.#point = new Float64Array(parameterCount);
  }

  moveTo(point: Float64Array): void {
    this.#point.set(point);
    const products = this.#products;
    for (let at = 0; at < products.length; at++) products[at] = this.#productOf(this.#monomials[at], -1);
    for (let row = 0; row < this.values.length; row++) this.values[row] = dot(this.#rows[row], products);
  }

  slopes(): Float64Array[] {
    for (const slope of this.#slopes) slope.fill(0);
    for (let at = 0; at < this.#monomials.length; at++) {
      const monomial = this.#monomials[at];
      const column = this.#columns[at];
      for (let factor = 0; factor < monomial.length; factor++) {
        const slope = this.#slopes[monomial[factor]];
        const rest = this.#productOf(monomial, factor);
        for (let row = 0; row < slope.length; row++) slope[row] += rest * column[row];
      }
    }
    return this.#slopes;
  }

  #productOf(monomial: number[], without: number): number {
    let product = 1;
    for (let factor = 0; factor < monomial.length; factor++)
      if (factor !== without) product *= this.#point[monomial[factor]];
    return product;
  }
}

/** The constant comes first. It is undefined unless the coefficients are polynomials, which blended and normalised ones are not. */
export function monomialsOf({ formula, normalised }: Parameterisation): Monomial[] | undefined {
  if (normalised || formula.kind !== "morphing" || formula.morphing.bases.length > 1) return undefined;
  const { morphing, slice, fixed } = formula;
  const {
    terms,
    bases: [{ samples, inverse }],
    yields,
    truncate,
  } = morphing;
  const held = termValues(
    terms,
    slice.point.map((value, coupling) => (slice.free.includes(coupling) ? 1 : value)),
    truncate,
  );
  const columns = new Map([["[]", Float64Array.from([...yields.map(() => 0), ...fixed])]]);
  for (const [term, powers] of terms.powers.entries()) {
    if (held[term] === 0) continue;
    const name = JSON.stringify(
      slice.free.flatMap((coupling, parameter) => new Array(powers[coupling]).fill(parameter)),
    );
    const column = columns.get(name) ?? new Float64Array(yields.length + fixed.length);
    for (const [at, sample] of samples.entries()) column[sample] += held[term] * inverse[at][term] * yields[sample];
    columns.set(name, column);
  }
  return [...columns].map(([name, column]) => ({ factors: JSON.parse(name), column }));
}
