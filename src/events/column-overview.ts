import type { Column, FlatColumn } from "./columns.ts";
import { numbersOf, rowCount } from "./rows.ts";

/** What a column holds. For a list, all but `longest` are of its items. */
export interface ColumnOverview {
  /** The range of the finite numbers, if there are any. */
  min?: number;
  max?: number;
  missing: number;
  /** The starts of the first few different texts. */
  labels?: string[];
  /** The most items in one event. */
  longest?: number;
}

const [MOST_LABELS, LONGEST_LABEL] = [8, 60];

export const shortened = (text: string): string =>
  text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL)}…` : text;

function overviewOfValues(column: FlatColumn): ColumnOverview {
  if (column.kind === "text") {
    const used = new Set(column.codes);
    const labels = column.labels.filter((_, code) => used.has(code)).slice(0, MOST_LABELS);
    return { missing: column.codes.filter((code) => code < 0).length, labels: labels.map(shortened) };
  }
  const values = numbersOf(column);
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  let missing = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) missing++;
    if (!Number.isFinite(value)) continue;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return min <= max ? { min, max, missing } : { missing };
}

export function overviewOf(column: Column): ColumnOverview {
  if (column.kind !== "lists") return overviewOfValues(column);
  const { offsets, items } = column;
  let longest = 0;
  for (let row = 0; row < rowCount(column); row++) longest = Math.max(longest, offsets[row + 1] - offsets[row]);
  return { ...overviewOfValues(items), longest };
}

/** The overview of two pieces of a column together. */
export function joinOverviews(first: ColumnOverview, second: ColumnOverview): ColumnOverview {
  const joined = { ...first, ...second, missing: first.missing + second.missing };
  for (const [key, pick] of [
    ["min", Math.min],
    ["max", Math.max],
    ["longest", Math.max],
  ] as const) {
    const [one, other] = [first[key], second[key]];
    if (one !== undefined && other !== undefined) joined[key] = pick(one, other);
  }
  if (first.labels && second.labels)
    joined.labels = [...new Set([...first.labels, ...second.labels])].slice(0, MOST_LABELS);
  return joined;
}
