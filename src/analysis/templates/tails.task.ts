import { defineReducer } from "../../events/reducer.ts";
import { addScoreCounts, countScores, type ScoreCounts, type SizeRange, sizeRange } from "../bins/weight-groups.ts";

export interface TailInput {
  /** Whether the last expression is a cut. The variable is the attached array, or else the first expression. */
  hasCut: boolean;
  /** Without these, only the sizes of the weights are found. */
  counting?: { floors: Float64Array[]; sides: { sign: number; edges: number[] }[]; scale: number };
}

/** Of the events of one member. The counts are by side, and then by group. */
export interface TailSums extends SizeRange {
  passed: ScoreCounts[][];
  uncut: ScoreCounts[][];
}

function addMember(total: TailSums | undefined, next: TailSums): TailSums {
  if (!total) return next;
  const [passed, uncut] = (["passed", "uncut"] as const).map((key) =>
    next[key].map((groups, side) => groups.map((counts, rank) => addScoreCounts(total[key][side][rank], counts))),
  );
  const [lightest, heaviest] = [Math.min(total.lightest, next.lightest), Math.max(total.heaviest, next.heaviest)];
  return { lightest, heaviest, passed, uncut };
}

/** What `weightGroups` finds in whole columns, block by block. A member with no events has no sums. */
export default defineReducer<TailInput, (TailSums | undefined)[]>("tails", {
  start: () => [],
  add(sums, { weights, values, attached, member }, { hasCut, counting }) {
    const countWith = (own: Float64Array): ScoreCounts[][] =>
      (counting?.sides ?? []).map(({ sign, edges }) => {
        const variable = attached[0] ?? values[0];
        const logits = sign > 0 ? variable : variable.map((value) => -value);
        return countScores(
          { logits, weights: own, scale: counting?.scale ?? 1 },
          counting?.floors[member] as Float64Array,
          edges,
        );
      });
    const uncut = countWith(weights);
    const passes = values[values.length - 1];
    const passed = hasCut ? countWith(weights.map((weight, event) => (passes[event] ? weight : 0))) : uncut;
    sums[member] = addMember(sums[member], { ...sizeRange(weights), passed, uncut });
  },
  merge(total, next) {
    for (const [member, sums] of next.entries()) if (sums) total[member] = addMember(total[member], sums);
    return total;
  },
});
