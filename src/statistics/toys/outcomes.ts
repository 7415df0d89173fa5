// Both ways to fill a block give its outcomes one after another, each as a whole data vector.
import { logPoisson } from "../../numerics/gamma.ts";
import { poissonVariate } from "../../numerics/variates.ts";
import type { Random } from "../../runtime/random.ts";

/** Above this mean, walking the distribution costs more than it gains. */
const MOST_STRATIFIED = 200;

/**
 * Toys about `means`. Small counts are a Latin hypercube: each count appears as often as its probability says, to
 * within one toy, so that luck cannot move a quantile from one count to the next.
 */
export function drawToys(random: Random, means: Float64Array, widths: Float64Array, count: number): Float64Array {
  const size = means.length;
  const toys = new Float64Array(count * size);
  const order = new Int32Array(count).map((_, toy) => toy);
  means.forEach((mean, datum) => {
    const width = widths[datum];
    if (width === 0 && mean <= MOST_STRATIFIED) {
      stratify(random, mean, order, toys.subarray(datum), size);
      return;
    }
    for (let toy = 0; toy < count; toy++) {
      toys[toy * size + datum] = width > 0 ? mean + width * random.normal() : poissonVariate(random, mean);
    }
  });
  return toys;
}

/** Deals the evenly spaced quantiles of a Poisson distribution to the toys at random. The zeros are already there. */
function stratify(random: Random, mean: number, order: Int32Array, column: Float64Array, stride: number): void {
  const count = order.length;
  const offset = random.uniform();
  let events = 0;
  let probability = Math.exp(-mean);
  let cumulative = probability;
  const zeros = Math.max(0, Math.ceil(count * cumulative - offset));
  for (let rank = zeros; rank < count; rank++) {
    while (cumulative * count < rank + offset && probability > 0) {
      probability *= mean / ++events;
      cumulative += probability;
    }
    // One step of a Fisher-Yates shuffle.
    const dealt = rank - zeros;
    const pick = dealt + Math.floor(random.uniform() * (count - dealt));
    const toy = order[pick];
    order[pick] = order[dealt];
    order[dealt] = toy;
    column[toy * stride] = events;
  }
}

/** The counts that an exact sum runs over in one bin. */
export interface CountRange {
  least: number;
  size: number;
}

const LOG_NEGLIGIBLE = Math.log(1e-8);

/** For each bin, the counts that are not negligible under one of the hypotheses. */
export function countRanges(hypotheses: Float64Array[]): CountRange[] {
  const edge = (mean: number, side: number): number => {
    const step = side * Math.ceil(Math.sqrt(mean + 1) / 8);
    let count = Math.round(mean);
    while (count > 0 || side > 0) {
      if (logPoisson(count, mean) - logPoisson(Math.floor(mean), mean) < LOG_NEGLIGIBLE) break;
      count += step;
    }
    return Math.max(0, count);
  };
  return Array.from(hypotheses[0], (_, bin) => {
    const means = hypotheses.map((hypothesis) => hypothesis[bin]);
    const least = edge(Math.min(...means), -1);
    return { least, size: edge(Math.max(...means), 1) - least + 1 };
  });
}

/** Outcomes `first` to `first + count` of all combinations of counts. */
export function listOutcomes(ranges: CountRange[], first: number, count: number): Float64Array {
  const outcomes = new Float64Array(count * ranges.length);
  for (let outcome = 0; outcome < count; outcome++) {
    let rest = first + outcome;
    ranges.forEach(({ least, size }, bin) => {
      outcomes[outcome * ranges.length + bin] = least + (rest % size);
      rest = Math.floor(rest / size);
    });
  }
  return outcomes;
}
