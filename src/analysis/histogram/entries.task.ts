// Fills a histogram block by block. Each item of a list is an entry with its event's weight.
import { defineReducer } from "../../events/reducer.ts";
import { BinFinder } from "../../numerics/histogram.ts";
import { addScaled } from "../../numerics/vectors.ts";
import { oncePerJob } from "../../runtime/task.ts";

interface EntriesInput {
  edges: number[];
  /** Whether the bins at the ends take in the values beyond them. */
  overflow: boolean;
}

/** Σw and Σw² in each bin, and then those of the entries that are below the bins, above them, and missing. */
export interface Entries {
  sums: Float64Array;
  variances: Float64Array;
}

const finderOf = oncePerJob(({ edges }: EntriesInput) => new BinFinder(edges));

export default defineReducer<EntriesInput, Entries>("entries", {
  start: ({ edges }) => ({ sums: new Float64Array(edges.length + 2), variances: new Float64Array(edges.length + 2) }),
  add({ sums, variances }, { count, weights, values: [values], lengths: [lengths] }, input) {
    const { edges, overflow } = input;
    const [finder, below] = [finderOf(input), edges.length - 1];
    const [low, high] = overflow ? [-Infinity, Infinity] : [edges[0], edges[below]];
    for (let event = 0, entry = 0; event < count; event++) {
      const weight = weights[event];
      for (const end = entry + (lengths ? lengths[event] : 1); entry < end; entry++) {
        const value = values[entry];
        const bin =
          value >= low && value <= high ? finder.find(value) : below + (value < low ? 0 : value > high ? 1 : 2);
        sums[bin] += weight;
        variances[bin] += weight * weight;
      }
    }
  },
  merge(total, next) {
    addScaled(total.sums, 1, next.sums);
    addScaled(total.variances, 1, next.variances);
    return total;
  },
});
