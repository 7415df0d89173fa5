// What the choice of a histogram's bins needs to know of a sample's values, in bounded memory.
import { defineReducer } from "../../events/reducer.ts";
import { finiteRange } from "../../numerics/histogram.ts";

export interface Survey {
  /** The least and the greatest finite value. */
  extremes: number[];
  /** Whether every value that is not missing is a whole number. */
  isWhole: boolean;
  /** One in `stride` of the finite values. */
  values: number[];
  stride: number;
}

const MOST_KEPT = 100_000;

const thinned = (survey: Survey, by: number): Survey => ({
  ...survey,
  values: by > 1 ? survey.values.filter((_, at) => at % by === 0) : survey.values,
  stride: survey.stride * by,
});

/** Strides are powers of two, so the finer of two surveys can be thinned to the other's. */
function merge(total: Survey, next: Survey): Survey {
  const stride = Math.max(total.stride, next.stride);
  const [first, second] = [total, next].map((survey) => thinned(survey, stride / survey.stride).values);
  const joined = {
    extremes: finiteRange(total.extremes, next.extremes),
    isWhole: total.isWhole && next.isWhole,
    values: first,
    stride,
  };
  for (const value of second) first.push(value);
  return thinned(joined, 2 ** Math.max(0, Math.ceil(Math.log2(first.length / MOST_KEPT))));
}

export default defineReducer<object, Survey>("survey", {
  start: () => ({ extremes: [], isWhole: true, values: [], stride: 1 }),
  add(survey, { values: [all] }) {
    const { stride } = survey;
    const values: number[] = [];
    for (let at = 0; at < all.length; at += stride) if (Number.isFinite(all[at])) values.push(all[at]);
    const isWhole = survey.isWhole && all.every((value) => Number.isInteger(value) || Number.isNaN(value));
    Object.assign(survey, merge(survey, { extremes: finiteRange(all), isWhole, values, stride }));
  },
  merge,
});
