import { findRoot } from "../numerics/roots.ts";
import { type Estimate, exactly } from "./hypothesis-test.ts";

/** Where a sampled curve crosses zero, or else the μ at which it must be sampled next. */
export type Crossing = { kind: "found"; mu: Estimate } | { kind: "wanted"; mu: number };

/** Interpolation must be good to this share of μ, or to the Monte Carlo error if that is larger. */
const PRECISION = { exact: 1e-4, toys: 1e-3 };
const EXTENSION = 1.5;

/** The last upward crossing of zero by a curve known at rising values of μ. It is Infinity if none comes by `most`. */
export function findCrossing(mus: number[], curve: Estimate[], most: number): Crossing {
  const below = curve.findLastIndex(({ value }) => value < 0);
  if (below < 0) return { kind: "wanted", mu: mus[0] / EXTENSION };
  if (below === mus.length - 1) {
    return mus[below] < most
      ? { kind: "wanted", mu: mus[below] * EXTENSION }
      : { kind: "found", mu: exactly(Infinity) };
  }
  const [from, to] = [mus[below], mus[below + 1]];
  const [low, high] = [curve[below], curve[below + 1]];
  const width = to - from;
  const slope = (high.value - low.value) / width;
  if (!Number.isFinite(slope)) {
    return width < PRECISION.exact * to ? { kind: "found", mu: exactly(to) } : { kind: "wanted", mu: from + width / 2 };
  }
  const linear = from - low.value / slope;
  /** The crossing of the parabola through the two ends and one more point. */
  const through = (third: number): number => {
    if (!Number.isFinite(curve[third]?.value)) return linear;
    const bend = ((curve[third].value - high.value) / (mus[third] - to) - slope) / (mus[third] - from);
    const parabola = (mu: number): number => slope * (mu - linear) + bend * (mu - from) * (mu - to);
    return parabola(from) < 0 && parabola(to) > 0 ? findRoot(parabola, from, to) : linear;
  };
  const [left, right] = [through(below - 1), through(below + 2)];
  const value = (left + right) / 2;
  const share = (value - from) / width;
  const error = ((1 - share) * low.error + share * high.error) / slope;
  const tolerance = error > 0 ? Math.max(PRECISION.toys * value, error) : PRECISION.exact * value;
  if (Math.abs(left - right) / 2 <= tolerance) return { kind: "found", mu: { value, error } };
  return { kind: "wanted", mu: from + width * Math.min(0.8, Math.max(0.2, share)) };
}
