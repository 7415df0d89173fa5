import { numbersColumn, offsetsOf } from "../../build-columns.ts";
import type { Batch, Column, ColumnInfo } from "../../columns.ts";
import type { EventFormat } from "../format.ts";
import type { RowTable } from "../number-scanner.ts";
import { ScanError } from "../number-scanner.ts";
import { type RecordChunk, TextRecords } from "../text-records.ts";
import { crossSectionOf, statedErrorOf } from "./cross-section.ts";
import { EVENT_FIELDS, EventParser, PARTICLE_FIELDS } from "./events.ts";
import { findTag, type LheHeader, readHeader } from "./header.ts";

const PARTICLES = "particles.";
const WEIGHTS = "weights.";

const FROM_MOMENTUM: Record<string, (px: number, py: number, pz: number) => number> = {
  pt: (px, py) => Math.sqrt(px * px + py * py),
  eta: (px, py, pz) => Math.asinh(pz / Math.sqrt(px * px + py * py)),
  phi: (px, py) => Math.atan2(py, px),
};

function particleField(particles: RowTable, name: string): Float64Array {
  if (PARTICLE_FIELDS.includes(name)) return particles.field(PARTICLE_FIELDS.indexOf(name));
  const [px, py, pz] = ["px", "py", "pz"].map((component) => particleField(particles, component));
  const derive = FROM_MOMENTUM[name];
  return px.map((_, row) => derive(px[row], py[row], pz[row]));
}

function parseChunk({ bytes, endsFile }: RecordChunk, names: readonly string[], header: LheHeader): Batch {
  const wanted = names.filter((name) => name.startsWith(WEIGHTS)).map((name) => name.slice(WEIGHTS.length));
  const { events, particles, weights, closed } = new EventParser(bytes, { wanted, listed: header.listedWeights });
  if (closed !== endsFile) {
    throw new ScanError(closed ? "events follow </LesHouchesEvents>" : "</LesHouchesEvents> is missing", bytes.length);
  }
  const offsets = offsetsOf(events.field(0));
  const column = (name: string): Column => {
    if (name.startsWith(WEIGHTS)) return numbersColumn(weights.field(wanted.indexOf(name.slice(WEIGHTS.length))));
    if (!name.startsWith(PARTICLES)) return numbersColumn(events.field(EVENT_FIELDS.indexOf(name)));
    return { kind: "lists", offsets, items: numbersColumn(particleField(particles, name.slice(PARTICLES.length))) };
  };
  return { rows: events.rows, columns: new Map(names.map((name) => [name, column(name)])) };
}

function columnsOf(header: LheHeader): ColumnInfo[] {
  const flat = [...EVENT_FIELDS.slice(1), ...header.weights.map((name) => WEIGHTS + name)];
  const lists = [...PARTICLE_FIELDS, ...Object.keys(FROM_MOMENTUM)].map((name) => PARTICLES + name);
  return [...flat, ...lists].map((name) => {
    const group = name.startsWith(WEIGHTS) ? header.groups.get(name.slice(WEIGHTS.length)) : undefined;
    return { name, type: "number", list: name.startsWith(PARTICLES), ...(group !== undefined && { group }) };
  });
}

/** Les Houches event files, versions 1 to 3. */
const lhe: EventFormat = {
  async open(path) {
    const header = await readHeader(path);
    const records = new TextRecords(path, header.end, (bytes, from) => findTag(bytes, from, "<event"));
    return {
      columns: columnsOf(header),
      parts: records.parts,
      read: (part, names) => records.read(part, (chunk) => parseChunk(chunk, names, header)),
      generator: {
        weight: "weight",
        statedError: statedErrorOf(header),
        crossSection: (totals) => crossSectionOf(header, totals),
      },
      close() {},
    };
  },
};

export default lhe;
