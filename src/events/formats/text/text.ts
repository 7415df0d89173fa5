import { InputError } from "../../../runtime/errors.ts";
import type { Batch } from "../../columns.ts";
import type { EventFormat } from "../format.ts";
import { ScanError } from "../number-scanner.ts";
import { endsWithinLine, headOf } from "../text-file.ts";
import { LONGEST_RECORD_BYTES, lineAt, type RecordChunk, TextRecords } from "../text-records.ts";
import { rowStartFinder } from "./field-scanner.ts";
import { findFooter } from "./footer.ts";
import { judgeLayout, type TableLayout, type TextColumn } from "./layout.ts";
import { RowParser } from "./rows.ts";

const faultAt = async (path: string, offset: number, fault: string): Promise<InputError> =>
  new InputError(`In ${path}, line ${await lineAt(path, offset)} ${fault}.`);

export async function refuseFooter(path: string, layout: TableLayout, { bytes, offset }: RecordChunk): Promise<void> {
  const footer = findFooter(bytes, layout, offset === layout.start);
  if (!footer) return;
  const remedy = `Delete it or put # before it. If it is a row of data, ${footer.otherwise}`;
  throw await faultAt(path, offset + footer.start, `looks like a row of totals, as ${footer.sign}. ${remedy}`);
}

/** Reads the rows of some columns. A row that the bytes end in the middle of, within quotes, is left in `rest`. */
export async function parseRows(
  path: string,
  layout: TableLayout,
  wanted: readonly TextColumn[],
  { bytes, offset, endsFile }: RecordChunk,
): Promise<{ batch: Batch; rest: Buffer }> {
  try {
    const parser = new RowParser(bytes, layout, wanted);
    const [batch, rest] = [parser.parse(), bytes.subarray(parser.parsedTo)];
    if (rest.length <= (endsFile ? 0 : LONGEST_RECORD_BYTES)) return { batch, rest };
    throw new ScanError("a quote in this row is not closed", parser.parsedTo);
  } catch (error) {
    if (!(error instanceof ScanError)) throw error;
    const remedy = "Mend the line, or copy the file again if it was cut short. If the table is sound, state its layout";
    throw await faultAt(path, offset + error.at, `cannot be read: ${error.message}. ${remedy}`);
  }
}

/** Tables of text as people save them, plain or gzipped. */
const text: EventFormat = {
  async open(path, options) {
    const { head, isAll } = await headOf(path);
    const layout = judgeLayout(head, options.layout);
    if (layout.columns.length === 0) throw new InputError(`${path} holds no table. Check that it was written in full.`);
    const records = new TextRecords(path, layout.start, rowStartFinder(layout.separator));
    // Where quotes hold line ends, a row's start cannot be told from the middle of the file.
    const spansLines = layout.rows.some((row) => row.fields.some((field) => /[\r\n]/.test(field)));
    const isEmpty = isAll && layout.start === head.length;
    const isOpen = !isEmpty && (await endsWithinLine(path, head, isAll));
    return {
      columns: layout.columns.map((column) => column.info),
      parts: spansLines ? 1 : records.parts,
      partRows: isEmpty ? [0] : undefined,
      doubt: isOpen
        ? "has no line end after its last row, so it may be cut short. If it is whole, add one."
        : undefined,
      async *read(first, names) {
        const wanted = layout.columns.filter(({ info }) => names.includes(info.name));
        let rest: Buffer = Buffer.alloc(0);
        let end = 0;
        const parse = async ({ bytes, offset, endsFile }: RecordChunk): Promise<Batch> => {
          const whole = rest.length > 0 ? Buffer.concat([rest, bytes]) : bytes;
          const chunk = { bytes: whole, offset: offset - rest.length, endsFile };
          if (endsFile) await refuseFooter(path, layout, chunk);
          const parsed = await parseRows(path, layout, wanted, chunk);
          [rest, end] = [parsed.rest, offset + bytes.length];
          return parsed.batch;
        };
        for (let part = first; part < (spansLines ? records.parts : first + 1); part++)
          yield* records.read(part, parse);
        if (rest.length > 0) await parse({ bytes: Buffer.alloc(0), offset: end, endsFile: true });
      },
      close(): void {},
    };
  },
};

export default text;
