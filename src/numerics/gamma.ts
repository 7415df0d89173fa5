/** Stirling's series is good to double precision from here up. */
const STIRLING_FROM = 15;
const MOST_TERMS = 1_000_000;

/** ln Γ(x), for x > 0. */
export function logGamma(x: number): number {
  let shifted = x;
  let product = 1;
  while (shifted < STIRLING_FROM) product *= shifted++;
  const r = 1 / (shifted * shifted);
  const series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / shifted;
  return (shifted - 0.5) * Math.log(shifted) - shifted + 0.5 * Math.log(2 * Math.PI) + series - Math.log(product);
}

/** ln P(count | mean) of the Poisson distribution. */
export const logPoisson = (count: number, mean: number): number =>
  count === 0 ? -mean : count * Math.log(mean) - mean - logGamma(count + 1);

/** The logarithm of the regularised upper incomplete gamma function Q(a, x). It never underflows. */
export function logGammaTail(a: number, x: number): number {
  if (x <= 0) return 0;
  if (x === Infinity) return -Infinity;
  const logFront = a * Math.log(x) - x - logGamma(a);
  if (x < a + 1) return Math.log1p(-Math.exp(logFront) * lowerSeries(a, x));
  return logFront - Math.log(upperFraction(a, x));
}

/** P(χ² ≥ value). */
export const chiSquaredTail = (value: number, degreesOfFreedom: number): number =>
  Math.exp(logGammaTail(degreesOfFreedom / 2, value / 2));

/** Abramowitz and Stegun 6.5.29. */
function lowerSeries(a: number, x: number): number {
  let term = 1 / a;
  let sum = term;
  for (let k = 1; k < MOST_TERMS && term > sum * Number.EPSILON; k++) {
    term *= x / (a + k);
    sum += term;
  }
  return sum;
}

/** Legendre's continued fraction for xᵃe⁻ˣ/Γ(a, x), by Lentz's method. */
function upperFraction(a: number, x: number): number {
  let fraction = x + 1 - a;
  let numeratorRatio = fraction;
  let denominatorRatio = 0;
  for (let k = 1; k < MOST_TERMS; k++) {
    const above = k * (a - k);
    const beside = x + 2 * k + 1 - a;
    denominatorRatio = 1 / (beside + above * denominatorRatio);
    numeratorRatio = beside + above / numeratorRatio;
    const change = numeratorRatio * denominatorRatio;
    fraction *= change;
    if (!(Math.abs(change - 1) > 2 * Number.EPSILON)) break;
  }
  return fraction;
}
