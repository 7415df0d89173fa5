// Low-order polynomials of the features, whose sums make a smooth test of a density (Neyman, 1937).
import { sum } from "../../numerics/vectors.ts";

/** Some events, with a column for each feature, and for each share that a signal or a component has of their density. */
export interface DescribedEvents {
  features: Float32Array[];
  shares: Float32Array[];
}

/** The functions in order: a constant, the first `shareCount` shares, and then the `products`. It is plain data. */
export interface SmoothFunctions {
  /** The middle and the width of each feature. */
  scales: { middle: number; width: number }[];
  shareCount: number;
  /** Each is an earlier function, by its place, times a feature. `features` are all those that it depends on. */
  products: { of: number; times: number; features: number[] }[];
  /** How many functions there are up to the first degree, up to the second, and in all. */
  levels: number[];
}

/** With fewer events than this for each function, the sums are too far from normal. */
const EVENTS_EACH = 8;
const MOST_FUNCTIONS = 200;
/** Only this many features are multiplied in pairs, as the pairs would otherwise crowd out all else. */
const MOST_PAIRED = 12;

function scaleOf(feature: Float32Array): SmoothFunctions["scales"][number] {
  const values = feature.filter(Number.isFinite).sort();
  const [low, middle, high] = [0.16, 0.5, 0.84].map((share) => values[Math.floor(share * values.length)] ?? 0);
  // A count or a flag may have one value in most events.
  const width = (high - low) / 2 || sum(values.map((value) => Math.abs(value - middle))) / values.length;
  return { middle, width: width || 1 };
}

/** As many functions as data of this `total` can test, on the scale of those data. */
export function smoothFunctionsOf({ features, shares }: DescribedEvents, total: number): SmoothFunctions {
  const most = Math.min(MOST_FUNCTIONS, Math.floor(total / EVENTS_EACH));
  const shareCount = Math.min(shares.length, Math.floor(most / 2));
  const products: SmoothFunctions["products"] = [];
  const count = (): number => 1 + shareCount + products.length;
  const add = (of: number, times: number, other = times): number => {
    if (count() < most) products.push({ of, times, features: other === times ? [times] : [other, times] });
    return count() - 1;
  };
  const raise = (powers: number[]): number[] => powers.map((of, feature) => add(of, feature));
  const firsts = raise(features.map(() => 0));
  const levels = [count()];
  const squares = raise(firsts);
  for (let second = 1; second < Math.min(features.length, MOST_PAIRED); second++)
    for (let first = 0; first < second; first++) add(firsts[first], second, first);
  levels.push(count());
  raise(raise(squares));
  return { scales: features.map(scaleOf), shareCount, products, levels: [...levels, count()] };
}

export const functionCount = ({ shareCount, products }: SmoothFunctions): number => 1 + shareCount + products.length;

/** Bounded, so that no tail outweighs the rest. A missing value has the place of a very low one. */
function squashed(value: number): number {
  return Number.isFinite(value) ? value / Math.sqrt(2 + value * value) : value > 0 ? 1 : -1;
}

/** A column of each function's values. */
export function functionValues(functions: SmoothFunctions, { features, shares }: DescribedEvents): Float32Array[] {
  const { length } = features[0];
  const bounded = functions.scales.map(({ middle, width }, feature) => {
    const [given, own] = [features[feature], new Float32Array(length)];
    for (let event = 0; event < length; event++) own[event] = squashed((given[event] - middle) / width);
    return own;
  });
  const columns: Float32Array[] = [new Float32Array(length).fill(1), ...shares.slice(0, functions.shareCount)];
  for (const { of, times } of functions.products) {
    const [first, second, product] = [columns[of], bounded[times], new Float32Array(length)];
    for (let event = 0; event < length; event++) product[event] = first[event] * second[event];
    columns.push(product);
  }
  return columns;
}
