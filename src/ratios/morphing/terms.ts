import { sum } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";

export interface Couplings {
  shared?: string[];
  production?: string[];
  decay?: string[];
  polynomial?: string[];
  order?: number;
}

/** The products of couplings in which every rate is linear. */
export interface Terms {
  couplings: string[];
  /** For each term, the power of each coupling. */
  powers: number[][];
}

/** The terms of an amplitude squared, for each vertex (ATL-PHYS-PUB-2015-047), or of a polynomial up to its order. */
export function termsOf({ shared = [], production = [], decay = [], polynomial = [], order = 2 }: Couplings): Terms {
  const couplings = [...shared, ...production, ...decay, ...polynomial];
  const repeated = couplings.find((name, index) => couplings.indexOf(name) !== index);
  if (repeated !== undefined) {
    throw new InputError(`The coupling "${repeated}" is listed twice. One that acts at both vertices is "shared".`);
  }
  const constant = couplings.map(() => 0);
  const sumOf = (names: string[]): number[][] => names.map((name) => couplings.map((other) => Number(other === name)));
  const [produced, decayed] = [production, decay].map((own) => sumOf([...shared, ...own]));
  const factors: number[][][] =
    polynomial.length > 0
      ? new Array(order).fill([constant, ...sumOf(polynomial)])
      : [produced, produced, decayed, decayed].filter((factor) => factor.length > 0);
  return { couplings, powers: factors.reduce(multiply, [constant]) };
}

function multiply(left: number[][], right: number[][]): number[][] {
  const products = new Map<string, number[]>();
  for (const term of left) {
    for (const factor of right) {
      const product = term.map((power, coupling) => power + factor[coupling]);
      products.set(product.join(), product);
    }
    requireWithinLimit(products.size, "components", "morphing terms", "Use fewer couplings or a lower order.");
  }
  return [...products.values()];
}

export const degreeOf = ({ powers }: Terms): number => Math.max(...powers.map((term) => sum(term)));

/** Whether the terms are those of a `polynomial`, which alone has a constant. */
export const isPolynomial = ({ powers }: Terms): boolean => powers.some((term) => sum(term) === 0);

/** Those above the degree `truncate` are zero. */
export function termValues({ powers }: Terms, point: readonly number[], truncate?: number): number[] {
  return powers.map((term) => {
    if (truncate !== undefined && sum(term) > truncate) return 0;
    let value = 1;
    for (let coupling = 0; coupling < term.length; coupling++) {
      for (let power = 0; power < term[coupling]; power++) value *= point[coupling];
    }
    return value;
  });
}

/** Such as "sm^3·bsm". */
export function termName({ couplings, powers }: Terms, term: number): string {
  const factors = powers[term].flatMap((power, coupling) =>
    power === 0 ? [] : [power === 1 ? couplings[coupling] : `${couplings[coupling]}^${power}`],
  );
  return factors.join("·") || "1";
}
