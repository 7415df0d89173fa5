import type { Column, Numbers } from "./columns.ts";
import { allNumbersOf } from "./rows.ts";

/** The events that reach one step of a cutflow. */
export interface WeightTotals {
  events: number;
  sum: number;
  sumOfSquares: number;
  /** The first row, from 0, whose weight is missing or infinite. The sums then mean nothing. */
  badRow?: number;
}

/** Of a column's values, or of the items of its lists, without weights. */
export interface ColumnTotals {
  count: number;
  missing: number;
  sum: number;
  min: number;
  max: number;
}

export interface Totals {
  /** Before the first cut, and after each. */
  steps: WeightTotals[];
  /** Of a generator's nominal weights, before the first cut. */
  nominal: WeightTotals;
  /** The same for a reweighting of the generator's events. */
  reweighted?: WeightTotals;
  /** After the last cut. */
  columns: ColumnTotals[];
}

/** `rows` are the places of the weights in their batch, where some are left out. */
export function weightTotalsOf(events: number, weights?: Numbers, rows?: Int32Array): WeightTotals {
  if (!weights) return { events, sum: events, sumOfSquares: events };
  let sum = 0;
  let sumOfSquares = 0;
  for (let event = 0; event < events; event++) {
    const row = rows ? rows[event] : event;
    if (!Number.isFinite(weights[row])) return { events, sum: Number.NaN, sumOfSquares: Number.NaN, badRow: row };
    sum += weights[row];
    sumOfSquares += weights[row] * weights[row];
  }
  return { events, sum, sumOfSquares };
}

export function columnTotalsOf(column: Column): ColumnTotals {
  const values = allNumbersOf(column);
  let missing = 0;
  let sum = 0;
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!(value >= min && value <= max)) {
      if (Number.isNaN(value)) {
        missing++;
        continue;
      }
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    sum += value;
  }
  return { count: values.length - missing, missing, sum, min, max };
}

export const NO_VALUES: ColumnTotals = {
  count: 0,
  missing: 0,
  sum: 0,
  min: Number.POSITIVE_INFINITY,
  max: Number.NEGATIVE_INFINITY,
};

export const addColumnTotals = (first: ColumnTotals, second: ColumnTotals): ColumnTotals => ({
  count: first.count + second.count,
  missing: first.missing + second.missing,
  sum: first.sum + second.sum,
  min: Math.min(first.min, second.min),
  max: Math.max(first.max, second.max),
});

function addSums(
  first: WeightTotals,
  { events, sum, sumOfSquares, badRow }: WeightTotals,
  rowsBefore: number,
): WeightTotals {
  return {
    events: first.events + events,
    sum: first.sum + sum,
    sumOfSquares: first.sumOfSquares + sumOfSquares,
    badRow: first.badRow ?? (badRow === undefined ? undefined : rowsBefore + badRow),
  };
}

/** The totals of two stretches of rows, one after the other. Without a first, they are those of the second. */
export function addTotals(first: Totals | undefined, second: Totals): Totals {
  if (!first) return second;
  const rowsBefore = first.steps[0].events;
  return {
    steps: second.steps.map((sums, step) => addSums(first.steps[step], sums, rowsBefore)),
    nominal: addSums(first.nominal, second.nominal, rowsBefore),
    reweighted: first.reweighted && second.reweighted && addSums(first.reweighted, second.reweighted, rowsBefore),
    columns: second.columns.map((totals, index) => addColumnTotals(first.columns[index], totals)),
  };
}
