// What the choice of a histogram's bins needs to know of a sample's values, without keeping them all.
import { defineReducer } from "../../events/reducer.ts";
import { finiteRange } from "../../numerics/histogram.ts";

export interface Survey {
  /** The least and the greatest finite value. */
  extremes: number[];
  /** Whether every value that is not missing is a whole number. */
  isWhole: boolean;
  /** For each block, one in `stride` of its values. */
  values: Float64Array[];
}

export default defineReducer<{ stride: number }, Survey>("survey", {
  start: () => ({ extremes: [], isWhole: true, values: [] }),
  add(survey, { values: [all] }, { stride }) {
    const some = new Float64Array(Math.ceil(all.length / stride));
    for (let at = 0; at < some.length; at++) some[at] = all[at * stride];
    survey.values.push(some);
    survey.extremes = finiteRange(survey.extremes, all);
    survey.isWhole &&= all.every((value) => Number.isInteger(value) || Number.isNaN(value));
  },
  merge: (total, next) => ({
    extremes: finiteRange(total.extremes, next.extremes),
    isWhole: total.isWhole && next.isWhole,
    values: total.values.concat(next.values),
  }),
});
