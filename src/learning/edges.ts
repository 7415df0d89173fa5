import { sortedCopy } from "../numerics/sorting.ts";

/** The values that are not missing, in ascending order. */
export function sortedKnown(values: Float32Array): Float32Array {
  const sorted = sortedCopy(values);
  return sorted.subarray(0, sorted.findLastIndex((value) => !Number.isNaN(value)) + 1);
}

/**
 * The lower edges, from -Infinity, of at most `bins` bins that hold equal numbers of these values. A value that is
 * often repeated takes one bin and leaves the rest of its share to the others. Weights play no part, so light events,
 * which often describe the tail that a search lives on, are resolved as finely as heavy ones.
 */
export function equalCountEdges(values: Float32Array, bins: number): number[] {
  const sorted = sortedKnown(values);
  const known = sorted.length;
  let distinctAhead = 0;
  for (let rank = 1; rank < known; rank++) distinctAhead += Number(sorted[rank] > sorted[rank - 1]);
  const edges = [-Infinity];
  for (let rank = 1, start = 0; rank < known && edges.length < bins; rank++) {
    if (sorted[rank] === sorted[rank - 1]) continue;
    const edgesLeft = bins - edges.length;
    if (distinctAhead-- > edgesLeft && (rank - start) * (edgesLeft + 1) < known - start) continue;
    const midway = Math.fround(sorted[rank - 1] / 2 + sorted[rank] / 2);
    edges.push(midway > sorted[rank - 1] ? midway : sorted[rank]);
    start = rank;
  }
  return edges;
}
