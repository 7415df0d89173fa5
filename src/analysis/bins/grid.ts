import type { Numbers } from "../../events/columns.ts";
import { linearEdges } from "../../numerics/histogram.ts";
import { clamp, sum } from "../../numerics/vectors.ts";

/**
 * Bins of the score o(x), of its logit or of the efficient score, of which the first and the last also take what lies
 * beyond them; or those of a histogram's value.
 */
export interface Grid {
  axis: "logit" | "score" | "efficient" | "value";
  edges: number[];
  /** A histogram's title for its axis, and whether that is logarithmic. */
  label?: string;
  log?: boolean;
}

export interface ByRole<Value> {
  signal: Value;
  background: Value;
}

export type Role = keyof ByRole<unknown>;

export const scoreGrid = (bins: number): Grid => ({ axis: "score", edges: linearEdges(0, 1, bins) });

export const logitEdges = ({ axis, edges }: Grid): number[] =>
  axis !== "score" ? edges : edges.map((score) => Math.log(score / (1 - score)));

const MOST_SORTED = 20_000;

/** Quantiles of the finite values, from an even sample of them. They are NaN if there are none. */
export function roughQuantiles(arrays: readonly Numbers[], shares: number[]): number[] {
  const stride = Math.ceil(arrays.reduce((count, values) => count + values.length, 0) / MOST_SORTED);
  const taken: number[] = [];
  for (const values of arrays) {
    for (let i = 0; i < values.length; i += stride) if (Number.isFinite(values[i])) taken.push(values[i]);
  }
  const sorted = Float64Array.from(taken).sort();
  return shares.map((share) => sorted[Math.round(share * (sorted.length - 1))] ?? Number.NaN);
}

/** The `rank`-th highest value below infinity, or -Infinity if there are fewer. */
function nthHighest(arrays: readonly Numbers[], rank: number): number {
  const highest = new Float64Array(rank).fill(-Infinity);
  for (const values of arrays) {
    for (let i = 0; i < values.length; i++) {
      if (values[i] <= highest[0] || values[i] === Infinity) continue;
      highest[0] = values[i];
      highest.sort();
    }
  }
  return highest[0];
}

const TAIL_EVENTS = 10;
const SIGNAL_LEFT_BELOW = 0.001;

/**
 * Bins over the logits that matter: from below nearly all of the signal and half of the background, up to where
 * either runs out of simulated events. A few outliers therefore cannot stretch the bins.
 */
export function logitGrid(
  { signal, background }: ByRole<readonly Numbers[]>,
  bins: number,
  backgroundBelow = 0.5,
): Grid {
  const starts = [...roughQuantiles(signal, [SIGNAL_LEFT_BELOW]), ...roughQuantiles(background, [backgroundBelow])];
  const ends = [signal, background].map((logits) => nthHighest(logits, TAIL_EVENTS));
  const [low, high] = [starts, ends].map((candidates) => Math.min(...candidates.filter(Number.isFinite)));
  if (!(Number.isFinite(low) && Number.isFinite(high))) return { axis: "logit", edges: linearEdges(-1, 1, bins) };
  // Half a bin beyond each end, so that a pile of equal scores there lies inside a bin.
  const margin = high > low ? (high - low) / (bins - 1) / 2 : 1;
  return { axis: "logit", edges: linearEdges(Math.min(low, high) - margin, Math.max(low, high) + margin, bins) };
}

const EFFICIENT_BINS = { perCubeRoot: 0.7, least: 14, most: 64 };
/** The signal's fluctuations are only as large as the signal, so each of its events is worth this many of the background's. */
const SIGNAL_WORTH = 10;

/**
 * The same for the efficient score, whose low end tells as much as its high one. The fit takes differences between
 * bins, in which their fluctuations would pass for information, so a small simulation gets fewer.
 */
export function efficientGrid(values: ByRole<readonly Numbers[]>): Grid {
  const [signal, background] = [values.signal, values.background].map((all) => sum(all.map(({ length }) => length)));
  const events = Math.min(SIGNAL_WORTH * signal, background);
  const bins = Math.round(
    clamp(EFFICIENT_BINS.perCubeRoot * Math.cbrt(events), EFFICIENT_BINS.least, EFFICIENT_BINS.most),
  );
  return { ...logitGrid(values, bins, SIGNAL_LEFT_BELOW), axis: "efficient" };
}
