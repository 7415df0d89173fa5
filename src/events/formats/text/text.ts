import { InputError } from "../../../runtime/errors.ts";
import type { Batch } from "../../columns.ts";
import { byteChunks } from "../chunks.ts";
import type { EventFormat } from "../format.ts";
import { ScanError } from "../number-scanner.ts";
import { LONGEST_RECORD_BYTES, lineAt, type RecordChunk, scanning, TextRecords } from "../text-records.ts";
import { isLineEnd } from "./field-scanner.ts";
import { findFooter } from "./footer.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { rowStartFinder } from "./row-start.ts";
import { RowParser } from "./rows.ts";

const HEAD_BYTES = 2 ** 20;

/** The first lines of a file, whole. */
async function headOf(path: string): Promise<{ head: Buffer; isAll: boolean }> {
  let head = Buffer.alloc(0);
  for await (const chunk of byteChunks(path)) {
    head = Buffer.concat([head, chunk]);
    if (head.length < HEAD_BYTES) continue;
    return { head: head.subarray(0, head.findLastIndex(isLineEnd) + 1 || head.length), isAll: false };
  }
  return { head, isAll: true };
}

function requireText(path: string, head: Buffer): void {
  if (!head.includes(0)) return;
  const formats = ".parquet, .root, .lhe, .lhco, .h5, .npy or .npz";
  const remedy = `Save a table as CSV in UTF-8 (not UTF-16 or .xlsx), or end the file's name in ${formats}.`;
  throw new InputError(`${path} is not UTF-8 text, and its name shows no other format. ${remedy}`);
}

interface Table {
  path: string;
  layout: Layout;
  records: TextRecords;
}

async function refuseFooter({ path, layout }: Table, { bytes, offset }: RecordChunk): Promise<void> {
  const footer = findFooter(bytes, layout, offset === layout.start);
  if (!footer) return;
  const fault = `line ${await lineAt(path, offset + footer.start)} looks like a row of totals, as ${footer.sign}`;
  throw new InputError(`In ${path}, ${fault}. Delete it or put # before it. If it is an event, ${footer.otherwise}.`);
}

/** Reads consecutive parts, and carries a row over where a chunk ends within its quotes. */
async function* batchesOf(table: Table, parts: number[], names: readonly string[]): AsyncGenerator<Batch> {
  const { path, layout, records } = table;
  let carried: Buffer = Buffer.alloc(0);
  let carriedFrom = 0;
  const unclosed = (): never => {
    throw new ScanError("a quote in this row is not closed", 0);
  };
  const parse = async ({ bytes, offset, endsFile }: RecordChunk): Promise<Batch> => {
    const whole = carried.length > 0 ? Buffer.concat([carried, bytes]) : bytes;
    if (endsFile) await refuseFooter(table, { bytes: whole, offset: offset - carried.length, endsFile });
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
    const { head, isAll } = await headOf(path);
    requireText(path, head);
    const layout = layoutOf(head);
    if (layout.columns.length === 0) throw new InputError(`${path} holds no table. Check that it was written in full.`);
    const table = { path, layout, records: new TextRecords(path, layout.start, rowStartFinder(layout.separator)) };
    const all = Array.from({ length: table.records.parts }, (_, part) => part);
    return {
      columns: layout.columns.map((column) => column.info),
      parts: layout.spansLines ? 1 : all.length,
      partRows: isAll && layout.start === head.length ? [0] : undefined,
      read: (part, names) => batchesOf(table, layout.spansLines ? all : [part], names),
      close(): void {},
    };
  },
};

export default text;
