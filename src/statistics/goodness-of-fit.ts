// The test against the saturated model (Baker and Cousins, Nucl. Instrum. Meth. 221 (1984) 437).
import { chiSquaredTail } from "../numerics/gamma.ts";
import { clamp, dot, sum } from "../numerics/vectors.ts";
import { randomStream } from "../runtime/random.ts";
import { Fitter } from "./profile/fitter.ts";
import type { Likelihood } from "./profile/likelihood.ts";
import type { GoodnessOfFit } from "./results.ts";
import { fitCost } from "./toys/cost.ts";
import { Densities } from "./toys/densities.ts";
import { drawToys } from "./toys/outcomes.ts";

/** Below this p-value a fit is called poor. */
const POOR = 0.01;
/** χ² is used while small counts move the deviance's mean by less than this share of its standard deviation. */
const MOST_SHIFT = 0.03;
/** Toys stop once this many are worse than the data (Besag and Clifford, 1991), which gives p to 10%. */
const ENOUGH_WORSE = 100;
/** With fewer worse toys than this, p comes from a scaled χ² with the toys' mean and variance. */
const LEAST_WORSE = 5;
const TOYS = { least: 200, most: 2000, microseconds: 100_000, block: 50 };

export const isPoorFit = (goodness?: GoodnessOfFit): goodness is GoodnessOfFit =>
  goodness !== undefined && goodness.p < POOR;

/** Judges the fit `x` of these data, which must be the best within the likelihood's bounds. */
export function goodnessOfFit(
  likelihood: Likelihood,
  data: Float64Array,
  x: Float64Array,
  seed: number,
): GoodnessOfFit {
  const { parameters, binCount } = likelihood.layout;
  likelihood.data = data;
  const deviance = Math.max(0, 2 * likelihood.value(x, new Float64Array(x.length)));
  const means = likelihood.expected(x, data);
  const filled = means.subarray(0, binCount).filter((mean) => mean > 0);
  // A parameter that rests on its bound takes up no degree of freedom.
  const free = parameters.filter(({ constraint, lower, upper }, at) => !constraint && x[at] > lower && x[at] < upper);
  const degrees = Math.max(0, filled.length - free.length);
  const result = { deviance, degrees_of_freedom: degrees };
  if (degrees === 0 || deviance < 1e-6) return { ...result, p: 1 };
  // Williams (1976): a bin's deviance has the mean 1 + 1/6ν.
  const shift = sum(filled.map((mean) => 1 / (6 * mean)));
  if (shift < MOST_SHIFT * Math.sqrt(2 * degrees)) return { ...result, p: chiSquaredTail(deviance, degrees) };
  return { ...result, ...tailByToys(likelihood, { means, x, deviance }, seed) };
}

function tailByToys(
  likelihood: Likelihood,
  { means, x, deviance }: { means: Float64Array; x: Float64Array; deviance: number },
  seed: number,
): { p: number; toys: number } {
  const { layout } = likelihood;
  const { widths } = new Densities(layout, means);
  const fitter = new Fitter(likelihood, 1e-4);
  const random = randomStream(seed, "goodness of fit");
  const most = clamp(TOYS.microseconds / fitCost(layout), TOYS.least, TOYS.most);
  const deviances: number[] = [];
  let worse = 0;
  for (let drawn = 0; drawn < most && worse < ENOUGH_WORSE; drawn += TOYS.block) {
    const block = drawToys(random, means, widths, TOYS.block);
    for (let start = 0; start < block.length; start += means.length) {
      const value = fitter.fit(block.subarray(start, start + means.length), x.slice());
      if (value === undefined || value === Infinity) continue;
      deviances.push(2 * value);
      if (2 * value >= deviance - 1e-3) worse++;
    }
  }
  const toys = deviances.length;
  const counted = (worse + 1) / (toys + 1);
  if (worse >= LEAST_WORSE) return { p: counted, toys };
  const mean = sum(deviances) / toys;
  const scale = (dot(deviances, deviances) / toys - mean * mean) / (2 * mean);
  return { p: scale > 0 ? Math.min(counted, chiSquaredTail(deviance / scale, mean / scale)) : counted, toys };
}
