import { numbersColumn } from "../build-columns.ts";
import type { FlatColumn, ListColumn } from "../columns.ts";
import { scratch } from "../scratch.ts";
import { doublesOf } from "./broadcast.ts";
import { type Builtin, described, fromNumberLists, requireLists, type ValueType } from "./builtin.ts";
import { itemsAt, keptBy } from "./indexing.ts";

/** One number from the items from `start` up to `end`. */
type Reduce = (items: Float64Array, start: number, end: number) => number;

function reduceLists({ offsets, missing }: ListColumn, items: Float64Array, reduce: Reduce): Float64Array {
  const out = scratch(Float64Array, offsets.length - 1);
  for (let row = 0; row < out.length; row++) {
    out[row] = missing?.[row] ? Number.NaN : reduce(items, offsets[row], offsets[row + 1]);
  }
  return out;
}

const sum: Reduce = (items, start, end) => {
  let total = 0;
  for (let item = start; item < end; item++) total += items[item];
  return total;
};

const product: Reduce = (items, start, end) => {
  let total = 1;
  for (let item = start; item < end; item++) total *= items[item];
  return total;
};

/** `any` is settled by one true item, and `all` by one false item. Short of that, a missing item leaves it open. */
const settledBy =
  (decisive: boolean): Reduce =>
  (items, start, end) => {
    let result = Number(!decisive);
    for (let item = start; item < end; item++) {
      if (Number.isNaN(items[item])) result = Number.NaN;
      else if ((items[item] !== 0) === decisive) return Number(decisive);
    }
    return result;
  };

function lengthsOf({ offsets, missing }: ListColumn): FlatColumn {
  const out = scratch(Float64Array, offsets.length - 1);
  for (let row = 0; row < out.length; row++) out[row] = missing?.[row] ? Number.NaN : offsets[row + 1] - offsets[row];
  return numbersColumn(out);
}

const positionOfExtreme =
  (sign: 1 | -1): Reduce =>
  (items, start, end) => {
    let best = start;
    let extreme = Number.NEGATIVE_INFINITY;
    for (let item = start; item < end; item++) {
      const value = sign * items[item];
      if (value <= extreme) continue;
      if (Number.isNaN(value)) return Number.NaN;
      best = item;
      extreme = value;
    }
    return end > start ? best - start : Number.NaN;
  };

function reduction(
  signature: string,
  description: string,
  reduce: Reduce,
  gives: ValueType["of"] = "number",
  finish: (reduced: Float64Array, list: ListColumn) => FlatColumn = numbersColumn,
): Builtin {
  return {
    ...described(signature, description),
    type: fromNumberLists(signature, { of: gives, list: false }),
    run(args): FlatColumn {
      const list = args[0] as ListColumn;
      return finish(reduceLists(list, doublesOf(list.items), reduce), list);
    },
  };
}

const length = (signature: string, description: string): Builtin => ({
  ...described(signature, description),
  type(args: ValueType[]): ValueType {
    requireLists(signature, args);
    return { of: "number", list: false };
  },
  run: ([list]) => lengthsOf(list as ListColumn),
});

export const REDUCTIONS: Builtin[] = [
  reduction("sum(list)", "The sum of a list, which is 0 for an empty one.", sum),
  reduction("prod(list)", "The product of a list, which is 1 for an empty one.", product),
  reduction("mean(list)", "The mean of a list.", (items, start, end) => sum(items, start, end) / (end - start)),
  reduction("min(list)", "The smallest item of a list.", positionOfExtreme(-1), "number", itemsAt),
  reduction("max(list)", "The largest item of a list.", positionOfExtreme(1), "number", itemsAt),
  reduction("argmin(list)", "The position of the smallest item.", positionOfExtreme(-1), "position"),
  reduction("argmax(list)", "The position of the largest item.", positionOfExtreme(1), "position"),
  reduction("any(conditions)", "Whether at least one of a list of conditions holds.", settledBy(true), "truth"),
  reduction("all(conditions)", "Whether every one of a list of conditions holds.", settledBy(false), "truth"),
  {
    ...described("count_nonzero(list)", "How many items are neither zero nor missing."),
    type: fromNumberLists("count_nonzero(list)", { of: "number", list: false }),
    run: ([list]) => lengthsOf({ ...(list as ListColumn), offsets: keptBy(list as ListColumn).offsets }),
  },
  length("count(list)", "How many items a list has, or how many of a list of conditions hold."),
  length("len(list)", "How many items a list has."),
  length("num(list)", "How many items a list has."),
];
