import { binCentres, linearEdges } from "../../numerics/histogram.ts";
import { sum } from "../../numerics/vectors.ts";
import type { ByRole, Grid } from "../densities/grid.ts";

export const TRUE_RATIO_GRID: Grid = { axis: "logit", edges: linearEdges(-32, 32, 2048) };

/**
 * The densities of the true logit t, from its tallies on `TRUE_RATIO_GRID`. As p_s / p_b = eᵗ exactly, the events of
 * both samples measure both densities, and so the background is known far beyond its last simulated event.
 */
export function trueDensities({ signal, background }: ByRole<number[]>): ByRole<number[]> {
  const totals = { signal: sum(signal), background: sum(background) };
  const mixture = signal.map((s, cell) => Math.max(0, s / totals.signal + background[cell] / totals.background));
  const logits = binCentres(TRUE_RATIO_GRID.edges);
  const density = (sign: number, total: number): number[] => {
    const shares = mixture.flatMap((share, cell) => (share > 0 ? [share / (1 + Math.exp(-sign * logits[cell]))] : []));
    const scale = total / sum(shares);
    return shares.map((share) => share * scale);
  };
  return { signal: density(1, totals.signal), background: density(-1, totals.background) };
}
