import type { Column, FlatColumn, ListColumn } from "../../columns.ts";
import { joinRows, rowCount, sliceRows, takeFlat } from "../../rows.ts";
import type { DataPage } from "./data-page.ts";
import type { LeafColumn } from "./leaves.ts";
import { type ColumnChunk, pagesOf } from "./pages.ts";

/** The page's values with a gap for each null. Entries below `itemLevel` stand for lists without items. */
function withNulls({ entries, values, definitionLevels: levels }: DataPage, leaf: LeafColumn): FlatColumn {
  if (rowCount(values) === entries) return values;
  const places = new Int32Array(entries);
  let [items, present] = [0, 0];
  for (let entry = 0; entry < entries; entry++) {
    if (levels[entry] >= leaf.itemLevel) places[items++] = levels[entry] === leaf.valueLevel ? present++ : -1;
  }
  return present === items ? values : takeFlat(values, places.subarray(0, items));
}

/** The first entry starts a row here, even if it continues the last row of the page before. */
function listsOf(page: DataPage, leaf: LeafColumn): ListColumn {
  const { entries, repetitionLevels, definitionLevels } = page;
  const offsets = new Uint32Array(entries + 1);
  const missing = new Uint8Array(entries);
  let [rows, items] = [0, 0];
  for (let entry = 0; entry < entries; entry++) {
    if (entry === 0 || repetitionLevels[entry] === 0) rows++;
    if (definitionLevels[entry] >= leaf.itemLevel) items++;
    else if (definitionLevels[entry] < leaf.itemLevel - 1) missing[rows - 1] = 1;
    offsets[rows] = items;
  }
  return {
    kind: "lists",
    offsets: offsets.subarray(0, rows + 1),
    items: withNulls(page, leaf),
    missing: missing.includes(1) ? missing.subarray(0, rows) : undefined,
  };
}

/** `lists`, with the items of the single row `start` put before those of its first row. */
function continued(start: Column, lists: ListColumn): ListColumn {
  const joined = joinRows([start, lists]) as ListColumn;
  joined.offsets[1] = 0;
  return { ...joined, offsets: joined.offsets.subarray(1), missing: lists.missing };
}

/** A row may run on into the next page, so each page is held until the next has been seen. */
function* listPieces(chunk: ColumnChunk): Generator<Column> {
  let held: ListColumn | undefined;
  for (const { decode } of pagesOf(chunk)) {
    const page = decode();
    const lists = listsOf(page, chunk.leaf);
    if (held && page.repetitionLevels[0] !== 0) {
      const last = rowCount(held) - 1;
      if (last > 0) yield sliceRows(held, 0, last);
      held = continued(sliceRows(held, last, last + 1), lists);
    } else {
      if (held) yield held;
      held = lists;
    }
  }
  if (held) yield held;
}

/** Pages before the first row are passed over without being unpacked. */
function* flatPieces(chunk: ColumnChunk, firstRow: number): Generator<Column> {
  let skip = firstRow;
  for (const { entries, decode } of pagesOf(chunk)) {
    if (skip < entries) yield sliceRows(withNulls(decode(), chunk.leaf), Math.max(0, skip), entries);
    skip -= entries;
  }
}

/** A chunk's rows in order, a page or so at a time. A column of lists can only be read from its first row. */
export const piecesOf = (chunk: ColumnChunk, firstRow: number): Generator<Column> =>
  chunk.leaf.info.list ? listPieces(chunk) : flatPieces(chunk, firstRow);
