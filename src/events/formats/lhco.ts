import { numbersColumn, offsetsOf } from "../build-columns.ts";
import type { Batch, Column, ColumnInfo } from "../columns.ts";
import type { EventFormat } from "./format.ts";
import { NumberScanner, RowTable, ScanError } from "./number-scanner.ts";
import { type RecordChunk, TextRecords } from "./text-records.ts";

const MET = 6;
/** The collections, by the code in an object's `typ` column. */
const TYPES = new Map(Object.entries({ photon: 0, electron: 1, muon: 2, tau: 3, jet: 4, met: MET }));
const CODES = new Set(TYPES.values());
const CHARGED = ["electron", "muon", "tau"];

/** An object's line is its place in the event, its type and then these. Some programs leave out the last two. */
const OBJECT_FIELDS = ["eta", "phi", "pt", "m", "ntrk", "btag", "had_em", "dum1", "dum2"];
const [LEAST_WIDTH, FULL_WIDTH] = [9, 11];
/** An event's line is a zero and then these. */
const EVENT_FIELDS = ["event", "trigger"];

const COLUMNS: ColumnInfo[] = [
  ...EVENT_FIELDS,
  ...[...TYPES.keys()].flatMap((type) =>
    [...OBJECT_FIELDS, ...(CHARGED.includes(type) ? ["charge"] : [])].map((field) => `${type}.${field}`),
  ),
].map((name) => ({ name, type: "number", list: name.includes(".") }));

/** The line end before a line whose first number is zero. */
function findEvent(bytes: Buffer, from: number): number {
  const isBlank = (at: number): boolean => bytes[at] === 0x20 || bytes[at] === 0x09;
  for (let lineEnd = bytes.indexOf(10, from); lineEnd >= 0; lineEnd = bytes.indexOf(10, lineEnd + 1)) {
    let at = lineEnd + 1;
    while (isBlank(at)) at++;
    if (bytes[at] === 0x30 && isBlank(at + 1)) return lineEnd;
  }
  return -1;
}

/** Parses a run of whole events into a table of events and one of objects for each type. */
class EventParser {
  readonly events = new RowTable(EVENT_FIELDS.length);
  /** By type code. A row is the object's event and then its fields. */
  readonly objects = Array.from({ length: MET + 1 }, () => new RowTable(1 + OBJECT_FIELDS.length));
  readonly #scanner: NumberScanner;
  readonly #line = new Float64Array(FULL_WIDTH + 1);
  #lastPlace = Number.POSITIVE_INFINITY;
  #width = 0;

  constructor({ bytes, offset, endsFile }: RecordChunk) {
    const scanner = new NumberScanner(bytes);
    this.#scanner = scanner;
    if (offset === 0 && bytes.toString("utf8", 0, 3) === "\ufeff") scanner.at = 3;
    for (let byte = scanner.skipSpace(); byte >= 0; byte = scanner.skipSpace()) {
      const count = byte === 0x23 ? 0 : scanner.line(this.#line.fill(Number.NaN), 0, FULL_WIDTH + 1);
      if (this.#line[0] === 0 && count > 0) this.#event(count);
      else if (count > 0) this.#object(count);
      else if (byte !== 0x23) this.#fail("a line is neither numbers nor a comment behind #");
      scanner.skipLine();
    }
    if (endsFile && offset === 0 && this.events.rows === 0) this.#fail("it ends before any event");
    if (endsFile) this.#requireWholeLastEvent();
  }

  #fail(cause: string): never {
    throw new ScanError(cause, this.#scanner.at);
  }

  #event(count: number): void {
    if (count < 2 || count > 3) this.#fail(`an event's first line has ${count} numbers instead of 3`);
    const start = this.events.add();
    this.events.values.set(this.#line.subarray(1, 3), start);
    this.#lastPlace = 0;
  }

  #object(count: number): void {
    const line = this.#line;
    this.#width ||= count >= LEAST_WIDTH && count <= FULL_WIDTH ? count : FULL_WIDTH;
    if (count !== this.#width) this.#fail(`an object's line has ${count} numbers instead of ${this.#width}`);
    if (!(line[0] > this.#lastPlace)) this.#fail(`object ${line[0]} is out of order, or its event's line is missing`);
    if (!CODES.has(line[1])) this.#fail(`an object has type ${line[1]}, where the types are 0 to 4 and 6`);
    this.#lastPlace = line[0];
    const table = this.objects[line[1]];
    const start = table.add();
    table.values[start] = this.events.rows - 1;
    for (let field = 1; field < table.width; field++) table.values[start + field] = line[field + 1];
  }

  /** The format has no end mark, but an event closes with its missing energy, so a cut shows by its absence. */
  #requireWholeLastEvent(): void {
    const withMet = new Set(this.objects[MET].field(0));
    const last = this.events.rows - 1;
    const othersHaveMet = last > 0 && withMet.size === last && !withMet.has(last);
    if (othersHaveMet || this.#lastPlace === 0) this.#fail("the last event ends before its missing energy (type 6)");
  }
}

function parseChunk(chunk: RecordChunk, names: readonly string[]): Batch {
  const { events, objects } = new EventParser(chunk);
  const column = (name: string): Column => {
    const [type, field] = name.split(".");
    const code = TYPES.get(type);
    if (code === undefined) return numbersColumn(events.field(EVENT_FIELDS.indexOf(name)));
    const counts = new Uint32Array(events.rows);
    for (const event of objects[code].field(0)) counts[event]++;
    // A lepton's count of tracks carries the sign of its charge.
    const values = objects[code].field(1 + OBJECT_FIELDS.indexOf(field === "charge" ? "ntrk" : field));
    const items = numbersColumn(field === "charge" ? values.map(Math.sign) : values);
    return { kind: "lists", offsets: offsetsOf(counts), items };
  };
  return { rows: events.rows, columns: new Map(names.map((name) => [name, column(name)])) };
}

/** The LHC Olympics format, as PGS, Delphes and MadAnalysis write it. */
const lhco: EventFormat = {
  async open(path) {
    const records = new TextRecords(path, 0, findEvent);
    return {
      columns: COLUMNS,
      parts: records.parts,
      read: (part, names) => records.read(part, (chunk) => parseChunk(chunk, names)),
      close() {},
    };
  },
};

export default lhco;
