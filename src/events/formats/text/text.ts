import { InputError } from "../../../runtime/errors.ts";
import type { Batch } from "../../columns.ts";
import { byteChunks } from "../chunks.ts";
import type { EventFormat } from "../format.ts";
import { ScanError } from "../number-scanner.ts";
import { LONGEST_RECORD_BYTES, type RecordChunk, scanning, TextRecords } from "../text-records.ts";
import { isLineEnd } from "./field-scanner.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { RowParser } from "./rows.ts";

const HEAD_BYTES = 2 ** 20;

/** The first lines of a file, whole. */
async function headOf(path: string): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of byteChunks(path)) {
    head = Buffer.concat([head, chunk]);
    if (head.length < HEAD_BYTES) continue;
    return head.subarray(0, head.findLastIndex(isLineEnd) + 1 || head.length);
  }
  return head;
}

function requireText(path: string, head: Buffer): void {
  if (!head.includes(0)) return;
  const formats = ".parquet, .root, .lhe, .lhco, .h5, .npy or .npz";
  const remedy = `Save a table as CSV in UTF-8 (not UTF-16 or .xlsx), or end the file's name in ${formats}.`;
  throw new InputError(`${path} is not UTF-8 text, and its name shows no other format. ${remedy}`);
}

/** A row is taken to start at the line end before it. */
function nextLineEnd(bytes: Buffer, from: number): number {
  for (let at = from; at < bytes.length; at++) if (isLineEnd(bytes[at])) return at;
  return -1;
}

interface Table {
  path: string;
  layout: Layout;
  records: TextRecords;
}

/** Reads consecutive parts, and carries a row over where a chunk ends within its quotes. */
async function* batchesOf(
  { path, layout, records }: Table,
  parts: number[],
  names: readonly string[],
): AsyncGenerator<Batch> {
  let carried: Buffer = Buffer.alloc(0);
  let carriedFrom = 0;
  const unclosed = (): never => {
    throw new ScanError("a quote in this row is not closed on its line", 0);
  };
  const parse = ({ bytes, offset }: RecordChunk): Batch => {
    const whole = carried.length > 0 ? Buffer.concat([carried, bytes]) : bytes;
    const parser = new RowParser(whole, layout, names);
    const batch = parser.parse();
    carriedFrom = offset - carried.length + parser.parsedTo;
    carried = whole.subarray(parser.parsedTo);
    if (carried.length > LONGEST_RECORD_BYTES) unclosed();
    return batch;
  };
  for (const part of parts) yield* records.read(part, parse);
  if (carried.length > 0) await scanning(path, carriedFrom, unclosed);
}

/** Tables of text as people save them, plain or gzipped. */
const text: EventFormat = {
  async open(path) {
    const head = await headOf(path);
    requireText(path, head);
    const layout = layoutOf(head);
    if (layout.columns.length === 0) throw new InputError(`${path} holds no table. Check that it was written in full.`);
    const table = { path, layout, records: new TextRecords(path, layout.start, nextLineEnd) };
    const all = Array.from({ length: table.records.parts }, (_, part) => part);
    return {
      columns: layout.columns.map((column) => column.info),
      parts: layout.spansLines ? 1 : all.length,
      read: (part, names) => batchesOf(table, layout.spansLines ? all : [part], names),
      close(): void {},
    };
  },
};

export default text;
