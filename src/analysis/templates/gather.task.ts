// Picks the values of some events out of a pass over all of them.
import type { Numbers } from "../../events/columns.ts";
import { defineReducer } from "../../events/reducer.ts";

/** For each block, the values of each expression. */
type Gathered = Numbers[][];

/** The attached array, if there is one, is not 0 for the events that are wanted. */
export default defineReducer<object, Gathered>("gather", {
  start: () => [],
  add(blocks, { values, attached: [isWanted] }) {
    if (!isWanted) {
      blocks.push(values.map((own) => own.slice()));
      return;
    }
    const rows: number[] = [];
    for (let row = 0; row < isWanted.length; row++) if (isWanted[row]) rows.push(row);
    const picked = (own: Numbers): Numbers => {
      const kept = new Float32Array(rows.length);
      for (let at = 0; at < kept.length; at++) kept[at] = own[rows[at]];
      return kept;
    };
    blocks.push(values.map(picked));
  },
  merge: (total, next) => total.concat(next),
});
