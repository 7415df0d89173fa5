import type { Column, ColumnInfo } from "../columns.ts";
import { slicesOf, withSharedOffsets } from "../rows.ts";
import { reading, Unsupported } from "./damage.ts";
import type { EventFile } from "./format.ts";

const BATCH_ROWS = 2 ** 16;

/** The rows from `start` up to `end`. */
export interface RowRange {
  start: number;
  end: number;
}

export interface RangedColumn<Range = RowRange> {
  info: ColumnInfo;
  read(range: Range): Column | Promise<Column>;
}

/** A column that is listed with the reason why it cannot be read. */
export const unsupportedColumn = (name: string, stored: string, why: string): RangedColumn => ({
  info: { name, type: "number", list: false, stored, unsupported: why },
  read() {
    throw new Unsupported(`${why}.`);
  },
});

/** Consecutive ranges of at most `size` rows. */
export const evenRanges = (rows: number, size: number): RowRange[] =>
  Array.from({ length: Math.ceil(rows / size) }, (_, part) => ({
    start: part * size,
    end: Math.min(rows, (part + 1) * size),
  }));

/** A table of a binary format, in which any range of any column can be read by itself. */
export interface RangedTable<Range extends RowRange = RowRange> {
  columns: RangedColumn<Range>[];
  parts: Range[];
  /** Up to which row to read at a time, from this one. By default, to the end of the part. */
  stepEnd?(start: number): number;
}

export function rangedFile<Range extends RowRange>(
  file: { path: string; close(): void },
  { columns, parts, stepEnd = () => Number.POSITIVE_INFINITY }: RangedTable<Range>,
): EventFile {
  const byName = new Map(columns.map((column) => [column.info.name, column]));
  const readColumn = async (name: string, range: Range): Promise<[string, Column]> => {
    const column = byName.get(name) as RangedColumn<Range>;
    const place = `column "${name}", events ${range.start + 1} to ${range.end}`;
    return [name, await reading(file.path, place, () => column.read(range))];
  };
  return {
    columns: [...byName.values()].map((column) => column.info),
    parts: Math.max(1, parts.length),
    partRows: parts.length > 0 ? parts.map(({ start, end }) => end - start) : [0],
    async *read(index, names) {
      const part = parts.at(index);
      if (!part) return;
      for (let start = part.start; start < part.end; start = stepEnd(start)) {
        const range = { ...part, start, end: Math.min(part.end, stepEnd(start)) };
        // Together, so that columns which zlib unpacks in the background share the cores.
        const read = new Map(await Promise.all([...new Set(names)].map((name) => readColumn(name, range))));
        yield* slicesOf(withSharedOffsets({ rows: range.end - start, columns: read }), BATCH_ROWS);
      }
    },
    close: () => file.close(),
  };
}
