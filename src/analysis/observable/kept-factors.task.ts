// Reads lists of weight factors, such as a PDF's members, for a few events of a sample and without holding the rest.
import { defineReducer } from "../../events/reducer.ts";

/** For each kept event in order, the values of all the expressions, with those that are lists spread out. */
type KeptFactors = Float32Array[];

/** The one attached array is nonzero for the events that are kept. */
export default defineReducer<null, KeptFactors>("kept-factors", {
  start: () => [],
  add(kept, { count, values, lengths, attached: [isKept] }) {
    const starts = values.map(() => 0);
    for (let event = 0; event < count; event++) {
      const factors: number[] = [];
      for (let at = 0; at < values.length; at++) {
        const own = lengths[at];
        const end = starts[at] + (own ? own[event] || 0 : 1);
        if (isKept[event]) factors.push(...values[at].subarray(starts[at], end));
        starts[at] = end;
      }
      if (isKept[event]) kept.push(Float32Array.from(factors));
    }
  },
  merge: (total, next) => total.concat(next),
});
