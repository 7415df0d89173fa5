import type { BinaryFile } from "../../binary-file.ts";
import { ByteCursor } from "../../cursor.ts";
import { Damage, Unsupported } from "../../damage.ts";
import { type Key, readBody } from "../keys.ts";
import {
  CHECKSUM_BYTES,
  type EnvelopeLink,
  frame,
  frames,
  type Locator,
  readEnvelope,
  readLocator,
  readText,
  requireNoFeatureFlags,
  verified,
} from "./envelopes.ts";

// The records of the RNTuple Binary Format Specification 1.0.

export const ROLE = { plain: 0, collection: 1, record: 2 } as const;

export interface TupleField {
  name: string;
  typeName: string;
  role: number;
  /** The length of an array of fixed size. */
  repeats?: number;
  children: TupleField[];
  /** Those of every representation, of which each cluster uses one. */
  columns: StoredColumn[];
}

export interface StoredColumn {
  id: number;
  type: number;
  bits: number;
  representation: number;
  /** Whether the column was added while the file was being written, so that its first elements are implied zeros. */
  deferred: boolean;
  range: [min: number, max: number];
}

export interface Page extends Locator {
  elements: number;
  hasChecksum: boolean;
}

export interface Cluster {
  firstRow: number;
  rows: number;
  /** By column id. A column of a representation that the cluster does not use is "suppressed". */
  pages: (Page[] | "suppressed")[];
}

async function readAnchor(source: BinaryFile, key: Key): Promise<{ header: EnvelopeLink; footer: EnvelopeLink }> {
  // The members follow a byte count and a class version. Their checksum is big-endian, as all of the anchor is.
  const anchor = (await readBody(source, key)).subarray(6);
  anchor.subarray(-CHECKSUM_BYTES).reverse();
  const cursor = new ByteCursor(await verified(anchor, "its anchor"), "big");
  const epoch = cursor.uint16();
  if (epoch !== 1) throw new Unsupported(`it is in version ${epoch} of the RNTuple format. Write it in version 1.`);
  cursor.skip(6); // the rest of the version
  const link = (): EnvelopeLink => ({ start: cursor.int64(), storedBytes: cursor.int64(), bytes: cursor.int64() });
  return { header: link(), footer: link() };
}

/** The fields and columns of the header, and then those that the footer adds. */
class Schema {
  readonly topFields: TupleField[] = [];
  readonly #fields: TupleField[] = [];
  readonly #columns: StoredColumn[] = [];

  extend(cursor: ByteCursor): void {
    const added = frames(cursor, (record) => this.#field(record));
    for (const { field, parent } of added) {
      const owner = this.#numbered(this.#fields, parent);
      (owner === field ? this.topFields : owner.children).push(field);
    }
    frames(cursor, (record) => this.#column(record));
    frames(cursor, (alias) => {
      const column = this.#numbered(this.#columns, alias.uint32());
      this.#numbered(this.#fields, alias.uint32()).columns.push(column);
    });
  }

  #numbered<Item>(items: Item[], id: number): Item {
    if (id >= items.length) throw new Damage("its schema refers to a field or column that it lacks");
    return items[id];
  }

  #field(record: ByteCursor): { field: TupleField; parent: number } {
    record.skip(8); // versions
    const [parent, role, flags] = [record.uint32(), record.uint16(), record.uint16()];
    const [name, typeName] = record.repeat(4, () => readText(record));
    const field = { name, typeName, role, repeats: flags & 1 ? record.int64() : undefined, children: [], columns: [] };
    this.#fields.push(field);
    return { field, parent };
  }

  #column(record: ByteCursor): void {
    const [type, bits, field] = [record.uint16(), record.uint16(), this.#numbered(this.#fields, record.uint32())];
    const [flags, representation] = [record.uint16(), record.uint16()];
    const deferred = (flags & 1) === 1 && record.int64() !== 0;
    const range: StoredColumn["range"] = flags & 2 ? [record.float64(), record.float64()] : [0, 0];
    const column = { id: this.#columns.length, type, bits, representation, deferred, range };
    this.#columns.push(column);
    field.columns.push(column);
  }
}

function readPages(list: ByteCursor): Page[] | "suppressed" {
  const pages = list.repeat(list.uint32(), () => {
    const count = list.int32();
    return { elements: Math.abs(count), hasChecksum: count < 0, ...readLocator(list) };
  });
  return list.int64() < 0 ? "suppressed" : pages;
}

async function readClusters(source: BinaryFile, link: EnvelopeLink): Promise<Cluster[]> {
  const cursor = await readEnvelope(source, link, "a list of pages");
  cursor.skip(CHECKSUM_BYTES); // the header's
  const summaries = frames(cursor, (summary) => {
    const [firstRow, low, high] = [summary.int64(), summary.uint32(), summary.uint32()];
    if (high & 0x0100_0000) throw new Unsupported("its clusters are sharded. Write it without sharding.");
    return { firstRow, rows: (high & 0x00ff_ffff) * 2 ** 32 + low };
  });
  const pages = frames(cursor, (columns) => columns.repeat(columns.uint32(), () => readPages(frame(columns))));
  if (pages.length !== summaries.length) throw new Damage("a cluster has no list of pages");
  return summaries.map((summary, index) => ({ ...summary, pages: pages[index] }));
}

export async function readTupleMetadata(
  source: BinaryFile,
  key: Key,
): Promise<{ fields: TupleField[]; clusters: Cluster[] }> {
  const anchor = await readAnchor(source, key);
  const schema = new Schema();
  const header = await readEnvelope(source, anchor.header, "its header");
  requireNoFeatureFlags(header);
  header.repeat(3, () => readText(header)); // name, description and writer
  schema.extend(header);

  const footer = await readEnvelope(source, anchor.footer, "its footer");
  requireNoFeatureFlags(footer);
  footer.skip(CHECKSUM_BYTES); // the header's
  const extension = frame(footer);
  if (extension.left > 0) schema.extend(extension);
  const links = frames(footer, (group) => {
    group.skip(20); // its rows and its number of clusters
    return { bytes: group.int64(), ...readLocator(group) };
  });
  const groups: Cluster[][] = [];
  for (const link of links) groups.push(await readClusters(source, link));
  return { fields: schema.topFields, clusters: groups.flat() };
}
