import { numbersColumn, textColumn } from "../../../build-columns.ts";
import type { Column, FlatColumn } from "../../../columns.ts";
import { joinRows, numbersOf, sliceRows } from "../../../rows.ts";
import { type BinaryFile, requireBlockSize } from "../../binary-file.ts";
import { Damage } from "../../damage.ts";
import type { RowRange } from "../../ranged-file.ts";
import type { Cluster, Page, StoredColumn, TupleField } from "./metadata.ts";
import { readPage } from "./pages.ts";

/** A range of one field's values, counted from the start of a cluster. */
export interface FieldSpan extends RowRange {
  source: BinaryFile;
  cluster: Cluster;
  /** How many values the field has in the cluster, where that follows from the number of rows. */
  total?: number;
}

/** The field's first or second column, in the representation that the cluster uses. */
function activeColumn(field: TupleField, position: number, cluster: Cluster): { column: StoredColumn; pages: Page[] } {
  const active = field.columns.filter((column) => cluster.pages[column.id] !== "suppressed");
  const column = active.filter(({ representation }) => representation === active[0].representation)[position];
  if (!column) throw new Damage(`field "${field.name}" has no column in a cluster`);
  return { column, pages: (cluster.pages[column.id] as Page[] | undefined) ?? [] };
}

export async function readElements(field: TupleField, span: FieldSpan, position = 0): Promise<FlatColumn> {
  const { source, cluster, start, end, total } = span;
  const { column, pages } = activeColumn(field, position, cluster);
  const stored = pages.reduce((sum, page) => sum + page.elements, 0);
  let first = column.deferred && total !== undefined ? Math.max(0, total - stored) : 0;
  if (end > first + stored || first + stored !== (total ?? first + stored)) {
    throw new Damage(`field "${field.name}" has ${stored} values in a cluster, where ${total ?? end} are needed`);
  }
  const zeros = Math.max(0, Math.min(end, first) - start);
  requireBlockSize(4 * zeros);
  const pieces: Column[] = zeros > 0 || start === end ? [numbersColumn(new Float32Array(zeros))] : [];
  for (const page of pages) {
    const [from, to] = [Math.max(0, start - first), Math.min(page.elements, end - first)];
    if (from < to) pieces.push(sliceRows(await readPage(source, page, column), from, to));
    first += page.elements;
  }
  return joinRows(pieces) as FlatColumn;
}

/** The offsets of a collection's lists, and the span of their items. Its column holds where each list ends. */
export async function readLists(
  field: TupleField,
  span: FieldSpan,
): Promise<{ offsets: Uint32Array; items: FieldSpan }> {
  const before = span.start > 0 ? 1 : 0;
  const ends = numbersOf(await readElements(field, { ...span, start: span.start - before }));
  const start = before ? ends[0] : 0;
  const offsets = new Uint32Array(span.end - span.start + 1);
  for (let row = 1; row < offsets.length; row++) {
    const offset = ends[row - 1 + before] - start;
    offsets[row] = offset;
    if (offsets[row] !== offset || offset < offsets[row - 1]) throw new Damage(`the lists of "${field.name}" overlap`);
  }
  return { offsets, items: { ...span, start, end: start + offsets[offsets.length - 1], total: undefined } };
}

export async function readStrings(field: TupleField, span: FieldSpan): Promise<FlatColumn> {
  const { offsets, items } = await readLists(field, span);
  const characters = Buffer.from(new Uint8Array(numbersOf(await readElements(field, items, 1))).buffer);
  return textColumn(Array.from(offsets.subarray(1), (end, row) => characters.toString("utf8", offsets[row], end)));
}
