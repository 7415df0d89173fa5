// Picks the values of some events out of a pass over all of them.
import type { Numbers } from "../../events/columns.ts";
import { defineReducer } from "../../events/reducer.ts";

/** For each block, the values of each expression. */
type Gathered = Numbers[][];

function wantedItems(items: Numbers, counts: Numbers, isWanted: Numbers): Float32Array {
  const kept: number[] = [];
  for (let row = 0, start = 0; row < counts.length; start += counts[row++] || 0)
    if (isWanted[row]) kept.push(...items.subarray(start, start + (counts[row] || 0)));
  return Float32Array.from(kept);
}

/** The attached array, if there is one, is not 0 for the events that are wanted. */
export default defineReducer<object, Gathered>("gather", {
  start: () => [],
  add(blocks, { values, lengths, attached: [isWanted] }) {
    if (!isWanted) {
      blocks.push(values.map((own) => own.slice()));
      return;
    }
    const rows: number[] = [];
    for (let row = 0; row < isWanted.length; row++) if (isWanted[row]) rows.push(row);
    const picked = (own: Numbers, expression: number): Numbers => {
      const counts = lengths[expression];
      if (counts) return wantedItems(own, counts, isWanted);
      const kept = new Float32Array(rows.length);
      for (let at = 0; at < kept.length; at++) kept[at] = own[rows[at]];
      return kept;
    };
    blocks.push(values.map(picked));
  },
  merge: (total, next) => total.concat(next),
});
