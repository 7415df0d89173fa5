// The loops behind combinations and lists of lists. A "place" counts through the items of all the events of a slice.

import { LIMITS, requireWithinLimit } from "../../runtime/limits.ts";
import { numbersColumn, offsetsOf } from "../build-columns.ts";
import type { Column, FlatColumn, ListColumn } from "../columns.ts";
import { rowCount, takeFlat } from "../rows.ts";
import { scratch, scratchOffsets } from "../scratch.ts";
import { doublesOf, missingRows, ownersOf, requireSameLengths } from "./broadcast.ts";
import { type Builtin, internal, NUMBER_LIST } from "./builtin.ts";

/** Tells the caller to evaluate fewer rows at a time. */
export class CrowdedSlice extends Error {}

export const requireFewCombinations = (count: number): void =>
  requireWithinLimit(count, "combinations", "combinations in one event", "Select fewer objects, as in jets[:8].");

/** The offsets of each event's combinations. They are counted first, so that too many cost neither time nor memory. */
function countedOffsets(rows: number, countAt: (row: number) => number): Uint32Array {
  const offsets = scratchOffsets(rows);
  let total = 0;
  for (let row = 0; row < rows; row++) {
    const count = countAt(row);
    if (count > LIMITS.combinations) requireFewCombinations(count);
    total += count;
    offsets[row + 1] = total;
  }
  if (total > LIMITS.combinations) throw new CrowdedSlice();
  return offsets;
}

export function binomial(n: number, k: number): number {
  let ways = 1;
  for (let i = 0; i < k; i++) ways = (ways * (n - i)) / (i + 1);
  return Math.max(0, ways);
}

/** The position of one member in each combination of `size` among `n`, in the order of nested loops. */
function memberPositions(n: number, size: number, member: number): Int32Array {
  const positions = new Int32Array(binomial(n, size));
  let at = 0;
  const descend = (level: number, first: number): void => {
    for (let position = first; position <= n - size + level; position++) {
      if (level < member) descend(level + 1, position + 1);
      else {
        const repeats = binomial(n - position - 1, size - level - 1);
        positions.fill(position, at, at + repeats);
        at += repeats;
      }
    }
  };
  descend(0, 0);
  return positions;
}

export const constantOf = (column: Column): number => doublesOf(column as FlatColumn)[0];

interface Combinations {
  offsets: Uint32Array;
  owners: Int32Array;
}

/** The members of the same combinations share their offsets, which spares comparing them. */
const sharedCombinations = new WeakMap<Uint32Array, Combinations[]>();

/** `memberPositions` by the length of the list, for each size and member. */
const KNOWN_POSITIONS = new Map<string, Int32Array[]>();
const MOST_KNOWN = 20_000;

function positionFinder(size: number, member: number): (length: number) => Int32Array {
  const byLength = KNOWN_POSITIONS.get(`${size} ${member}`) ?? [];
  KNOWN_POSITIONS.set(`${size} ${member}`, byLength);
  return (length) => {
    if (byLength[length]) return byLength[length];
    requireFewCombinations(binomial(length, size));
    const positions = memberPositions(length, size, member);
    if (positions.length <= MOST_KNOWN) byLength[length] = positions;
    return positions;
  };
}

/** The place of a member of one combination in each event. A negative position counts from the end. */
function combinationPlace([member, size, column, wanted]: Column[]): FlatColumn {
  const { offsets, missing } = column as ListColumn;
  const positionsAmong = positionFinder(constantOf(size), constantOf(member));
  const chosen = doublesOf(wanted as FlatColumn);
  const places = scratch(Float64Array, chosen.length).fill(Number.NaN);
  for (let row = 0; row < places.length; row++) {
    if (!Number.isInteger(chosen[row]) || missing?.[row]) continue;
    const positions = positionsAmong(offsets[row + 1] - offsets[row]);
    const at = chosen[row] < 0 ? chosen[row] + positions.length : chosen[row];
    if (at >= 0 && at < positions.length) places[row] = offsets[row] + positions[at];
  }
  return numbersColumn(places);
}

/** The offsets of each event's combinations, and the event that each belongs to. */
function combinationsAmong(starts: Uint32Array, size: number): Combinations {
  const ways: number[] = [];
  const offsets = countedOffsets(starts.length - 1, (row) => {
    const length = starts[row + 1] - starts[row];
    ways[length] ??= binomial(length, size);
    return ways[length];
  });
  return { offsets, owners: ownersOf(offsets) };
}

function combinationPlaces([memberColumn, sizeColumn, column]: Column[]): ListColumn {
  const [member, size, list] = [constantOf(memberColumn), constantOf(sizeColumn), column as ListColumn];
  const starts = list.offsets;
  const bySize = sharedCombinations.get(starts) ?? [];
  sharedCombinations.set(starts, bySize);
  bySize[size] ??= combinationsAmong(starts, size);
  const { offsets, owners } = bySize[size];
  const places = scratch(Float64Array, owners.length);
  const positionsAmong = positionFinder(size, member);
  for (let at = 0; at < places.length; ) {
    const start = starts[owners[at]] | 0;
    const positions = positionsAmong(starts[owners[at] + 1] - start);
    for (let i = 0; i < positions.length; i++) places[at++] = (start + positions[i]) | 0;
  }
  return { kind: "lists", offsets, items: numbersColumn(places), missing: list.missing };
}

function cartesianPlaces([memberColumn, ...columns]: Column[]): ListColumn {
  const [member, lists] = [constantOf(memberColumn), columns as ListColumn[]];
  const [own, rows] = [lists[member].offsets, rowCount(lists[0])];
  const waysFrom = (first: number, row: number): number => {
    let ways = 1;
    for (let at = first; at < lists.length; at++) ways *= lists[at].offsets[row + 1] - lists[at].offsets[row];
    return ways;
  };
  const offsets = countedOffsets(rows, (row) => waysFrom(0, row));
  const places = scratch(Float64Array, offsets[rows]);
  for (let row = 0; row < rows; row++) {
    const repeats = waysFrom(member + 1, row);
    for (let at = offsets[row]; at < offsets[row + 1]; ) {
      for (let place = own[row]; place < own[row + 1]; place++) for (let i = 0; i < repeats; i++) places[at++] = place;
    }
  }
  return { kind: "lists", offsets, items: numbersColumn(places), missing: missingRows(lists, rows) };
}

function drawnItems([field, shape, places]: Column[]): Column {
  requireSameLengths(field as ListColumn, shape as ListColumn);
  const values = doublesOf(places.kind === "lists" ? places.items : places);
  const whole = scratch(Int32Array, values.length);
  for (let i = 0; i < whole.length; i++) whole[i] = values[i] >= 0 ? values[i] : -1;
  const items = takeFlat((field as ListColumn).items, whole);
  return places.kind === "lists" ? { ...places, items } : items;
}

/** Gives each item of a list a number that starts from 0 in each event, and grows by `step` of the item before. */
function runningTotals(list: ListColumn, steps?: Float64Array): ListColumn {
  const [{ offsets }, owners] = [list, ownersOf(list.offsets)];
  const totals = scratch(Float64Array, owners.length);
  for (let item = 0; item < totals.length; item++) {
    const position = item - offsets[owners[item]];
    totals[item] = steps && position > 0 ? totals[item - 1] + steps[item - 1] : position;
  }
  return { ...list, items: numbersColumn(totals) };
}

/** An inner list that is missing has no items. */
const innerOffsets = (counts: Column): Uint32Array =>
  offsetsOf(doublesOf(counts.kind === "lists" ? counts.items : counts).map((count) => count || 0));

/** The items of the inner lists that have these starts and lengths. */
function innerItems([column, starts, counts]: Column[]): ListColumn {
  const [list, inner] = [column as ListColumn, innerOffsets(counts)];
  const firsts = doublesOf(starts.kind === "lists" ? starts.items : starts);
  const owners = counts.kind === "lists" ? ownersOf(counts.offsets) : undefined;
  const places = ownersOf(inner).map(
    (outer, item) => list.offsets[owners?.[outer] ?? outer] + firsts[outer] + item - inner[outer],
  );
  const offsets = counts.kind === "lists" ? counts.offsets.map((outer) => inner[outer]) : inner;
  return {
    kind: "lists",
    offsets,
    items: takeFlat(list.items, places),
    missing: missingRows([counts], rowCount(list)),
  };
}

function innerCopies(args: Column[]): ListColumn {
  const [list, counts] = args as ListColumn[];
  requireSameLengths(list, counts);
  const inner = innerOffsets(counts);
  return {
    ...list,
    offsets: counts.offsets.map((outer) => inner[outer]),
    items: takeFlat(list.items, ownersOf(inner)),
  };
}

/** A column with a row for each inner list, and not for each event. Only a reduction may take it. */
function innerLists(args: Column[]): ListColumn {
  const [{ items }, counts] = args as ListColumn[];
  return {
    kind: "lists",
    offsets: innerOffsets(counts),
    items,
    missing: missingRows([counts.items], rowCount(counts.items)),
  };
}

export const COMBINATORICS: Builtin[] = [
  internal("combination places(member, size, list)", () => NUMBER_LIST, combinationPlaces),
  internal("combination place(member, size, list, position)", () => ({ of: "number", list: false }), combinationPlace),
  internal("cartesian places(member, lists, …)", () => NUMBER_LIST, cartesianPlaces),
  internal("drawn items(field, shape, places)", ([{ of }, , { list }]) => ({ of, list }), drawnItems),
  internal(
    "list positions(list)",
    () => ({ of: "position", list: true }),
    ([list]) => runningTotals(list as ListColumn),
  ),
  internal(
    "inner starts(counts)",
    () => NUMBER_LIST,
    ([counts]) =>
      runningTotals(
        counts as ListColumn,
        doublesOf((counts as ListColumn).items).map((count) => count || 0),
      ),
  ),
  internal("inner items(items, starts, counts)", ([items]) => items, innerItems),
  internal("inner copies(list, counts)", ([list]) => list, innerCopies),
  internal("inner lists(items, counts)", ([items]) => items, innerLists),
  internal(
    "outer lists(values, counts)",
    ([{ of }]) => ({ of, list: true }),
    ([items, counts]) => ({ ...(counts as ListColumn), items: items as FlatColumn }),
  ),
];
