import { type FileMetaData, parquetMetadata, parquetSchema, type RowGroup } from "hyparquet";
import { messageOf } from "../../../runtime/errors.ts";
import type { Batch, Column } from "../../columns.ts";
import { rowCount, sliceRows } from "../../rows.ts";
import { type BinaryFile, withBinaryFile } from "../binary-file.ts";
import { Damage, reading, Unsupported } from "../damage.ts";
import type { EventFile, EventFormat } from "../format.ts";
import { evenRanges, type RowRange } from "../ranged-file.ts";
import { piecesOf } from "./assemble.ts";
import { type LeafColumn, leavesOf } from "./leaves.ts";
import { compressorsFor } from "./pages.ts";

/** A large row group without lists is divided among threads, in parts of this many rows. */
const PART_ROWS = 2 ** 18;

interface Part extends RowRange {
  group: RowGroup;
  /** From 1. */
  groupNumber: number;
}

/** hyparquet and the codecs throw plain errors at bytes that make no sense. */
const decoding = <Result>(source: BinaryFile, place: string, step: () => Result | Promise<Result>): Promise<Result> =>
  reading(source.path, place, async () => {
    try {
      return await step();
    } catch (error) {
      if (error instanceof Damage || error instanceof Unsupported) throw error;
      throw new Damage(messageOf(error).replace(/^parquet /, ""));
    }
  });

function metadataOf(source: BinaryFile): FileMetaData {
  const tail = source.read(Math.max(0, source.size - 8), 8);
  const magic = tail.toString("latin1", 4);
  if (magic === "PARE") throw new Unsupported("it is encrypted. Write it again without encryption.");
  if (magic !== "PAR1") throw new Damage("it does not end as a Parquet file does");
  const length = tail.readUInt32LE() + 8;
  const metadata = parquetMetadata(source.read(source.size - length, length), { geoparquet: false });
  const rows = metadata.row_groups.reduce((sum, group) => sum + group.num_rows, 0n);
  if (rows !== metadata.num_rows) throw new Damage(`its row groups hold ${rows} of its ${metadata.num_rows} rows`);
  if (metadata.row_groups.some((group) => group.num_rows >> 32n)) throw new Damage("a row group has a wrong size");
  return metadata;
}

/** Hands out one column's rows of a part, as many at a time as the other columns have ready. */
async function feedOf(
  source: BinaryFile,
  leaf: LeafColumn,
  part: Part,
): Promise<{ ready(): Promise<number>; take(rows: number): Column }> {
  const place = `column "${leaf.info.name}" of row group ${part.groupNumber}`;
  const pieces = await decoding(source, place, async () => {
    const { meta_data: metadata, file_path: elsewhere } = part.group.columns[leaf.index];
    if (elsewhere || !metadata) throw new Unsupported("its values are encrypted or in another file. Read that one.");
    if (metadata.type !== leaf.type) throw new Damage("its type differs from the schema's");
    return piecesOf({ source, leaf, metadata, compressors: await compressorsFor(metadata.codec) }, part.start);
  });
  let piece: Column;
  let [used, length, left] = [0, 0, Number(part.group.num_rows) - part.start];
  const advance = (): void => {
    const next = pieces.next();
    if (next.done) throw new Damage("it has too few rows");
    [piece, used, length] = [next.value, 0, rowCount(next.value)];
    left -= length;
    if (left < 0 || (left === 0 && !pieces.next().done)) throw new Damage("it has too many rows");
  };
  return {
    async ready(): Promise<number> {
      if (used === length) await decoding(source, place, advance);
      return length - used;
    },
    take(rows: number): Column {
      used += rows;
      return sliceRows(piece, used - rows, used);
    },
  };
}

async function* batchesOf(source: BinaryFile, leaves: LeafColumn[], part: Part): AsyncGenerator<Batch> {
  const feeds = await Promise.all(leaves.map((leaf) => feedOf(source, leaf, part)));
  for (let row = part.start; row < part.end; ) {
    let rows = Math.min(PART_ROWS, part.end - row);
    for (const feed of feeds) rows = Math.min(rows, await feed.ready());
    yield { rows, columns: new Map(leaves.map((leaf, index) => [leaf.info.name, feeds[index].take(rows)])) };
    row += rows;
  }
}

function fileOf(source: BinaryFile): EventFile {
  const metadata = metadataOf(source);
  const leaves = new Map(leavesOf(parquetSchema(metadata)).map((leaf) => [leaf.info.name, leaf]));
  const columns = [...leaves.values()].map((leaf) => leaf.info);
  const partRows = columns.some((column) => column.list) ? Number.MAX_SAFE_INTEGER : PART_ROWS;
  const parts = metadata.row_groups.flatMap((group, index) =>
    evenRanges(Number(group.num_rows), partRows).map((range) => ({ ...range, group, groupNumber: index + 1 })),
  );
  return {
    columns,
    parts: parts.length,
    partRows: parts.map(({ start, end }) => end - start),
    read: (part, names) =>
      batchesOf(
        source,
        names.map((name) => leaves.get(name) as LeafColumn),
        parts[part],
      ),
    close: () => source.close(),
  };
}

/** Parquet is read page by page, so that memory does not grow with a row group. hyparquet decodes the values. */
const parquet: EventFormat = {
  open: (path) => withBinaryFile(path, (source) => decoding(source, "its footer", () => fileOf(source))),
};

export default parquet;
