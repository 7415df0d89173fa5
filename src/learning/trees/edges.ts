import { argsort } from "../../numerics/ranking.ts";
import { EDGE_TABLE_LENGTH, gather } from "./chunks.ts";

const MOST_BINS = 255;

/**
 * Thresholds that part sorted values into bins of equal counts, midway between neighbours. A value that is often
 * repeated takes one bin, and leaves the rest of its share to the others.
 */
function equalCountEdges(sorted: Float32Array): number[] {
  let distinctAhead = 0;
  for (let rank = 1; rank < sorted.length; rank++) distinctAhead += Number(sorted[rank] > sorted[rank - 1]);
  const edges = [-Infinity];
  for (let rank = 1, start = 0; rank < sorted.length && edges.length < MOST_BINS; rank++) {
    if (sorted[rank] === sorted[rank - 1]) continue;
    const edgesLeft = MOST_BINS - edges.length;
    if (distinctAhead-- > edgesLeft && rank - start < (sorted.length - start) / (edgesLeft + 1)) continue;
    const midway = Math.fround(sorted[rank - 1] / 2 + sorted[rank] / 2);
    edges.push(midway > sorted[rank - 1] ? midway : sorted[rank]);
    start = rank;
  }
  return edges;
}

/**
 * One feature's table for `findBins`, from a sample of events. Weights play no part, so light events, which often
 * describe the tail that a search lives on, are resolved as finely as heavy ones.
 */
export function edgeTable(values: Float32Array, sample: Uint32Array): Float32Array {
  const [sampled, sorted] = [new Float32Array(sample.length), new Float32Array(sample.length)];
  gather(values, sample, sampled);
  gather(sampled, argsort(sampled), sorted);
  const known = sorted.subarray(0, sorted.findLastIndex((value) => !Number.isNaN(value)) + 1);
  const table = new Float32Array(EDGE_TABLE_LENGTH).fill(Number.NaN);
  table.set(equalCountEdges(known));
  for (let group = 0; group < 16; group++) table[256 + group] = table[16 * group + 15];
  return table;
}
