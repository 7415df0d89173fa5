import type { Numbers } from "../../events/columns.ts";
import { dot, sum } from "../../numerics/vectors.ts";
import { normalise, type Shares } from "../../ratios/shares.ts";
import type { RunContext } from "../card.ts";
import type { Mixture, Recipe } from "./product.ts";

/** The columns in which every sample has a known density, if there are such. */
export function exactColumns({ samples }: Mixture): string[] | undefined {
  const columns = samples[0].defaultFeatures;
  const isKnown = samples.every(
    ({ logDensity, defaultFeatures }) => logDensity && String(defaultFeatures) === String(columns),
  );
  return isKnown ? columns : undefined;
}

/** The true shares at points that are given in `exactColumns`. */
export async function exactShares(
  mixture: Mixture,
  { factors }: Recipe,
  points: readonly Numbers[],
  run: RunContext,
): Promise<Shares> {
  const totals: number[] = [];
  for (const sample of mixture.samples) totals.push(sum((await sample.load([], run)).weights));
  const logs = (await Promise.all(mixture.samples.map((sample) => sample.logDensity?.(points, run)))) as Float64Array[];
  const parts = factors.map((row) => Float64Array.from(row, (factor, at) => (factor * totals[at]) / dot(row, totals)));
  const [ofSamples, densities] = [new Float64Array(logs.length), new Float32Array(parts.length * points[0].length)];
  for (let event = 0; event < points[0].length; event++) {
    let largest = -Number.MAX_VALUE;
    for (let at = 0; at < logs.length; at++) largest = Math.max(largest, logs[at][event]);
    for (let at = 0; at < logs.length; at++) ofSamples[at] = Math.exp(logs[at][event] - largest);
    for (let k = 0; k < parts.length; k++) densities[event * parts.length + k] = Math.max(0, dot(parts[k], ofSamples));
  }
  return normalise(densities, parts.length);
}
