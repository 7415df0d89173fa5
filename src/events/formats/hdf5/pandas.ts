import { Dataset, type Group } from "h5wasm/node";
import { arrayTable, type NamedArray, underName } from "../arrays/table.ts";
import { recordType, spreadType, unsupportedType, type ValueType } from "../arrays/value-types.ts";
import { Damage, Unsupported } from "../damage.ts";
import type { RangedTable } from "../ranged-file.ts";
import { type DatasetArray, isSwapped, typeOf } from "./datasets.ts";
import { attributeOf, guarded } from "./library.ts";

type OpenArray = (dataset: Dataset) => DatasetArray;

export const isPandas = (group: Group): boolean => attributeOf(group, "pandas_type") !== undefined;

function datasetIn(group: Group, name: string): Dataset {
  const member = guarded(() => group.get(name));
  if (member instanceof Dataset) return member;
  throw new Damage(`pandas' dataset "${name}" is missing`);
}

/** pandas stands one made-up value in for an empty array, and notes its real shape. */
const isEmpty = (dataset: Dataset): boolean => attributeOf(dataset, "shape") !== undefined;

/**
 * The strings and integers in a pickled name or list of names. PyTables pickles attributes in protocol 0, which is
 * lines of text, so they are picked out and nothing is unpickled.
 */
function pickledNames(pickle: string): string[] {
  const unescaped = (text: string): string =>
    text.replace(/\\u([\da-f]{4})|\\U([\da-f]{8})/g, (_, short, long) =>
      String.fromCodePoint(Number.parseInt(short ?? long, 16)),
    );
  return [...pickle.matchAll(/^a?(?:V(.*)|S'(.*)'|[IL](-?\d+)L?)$/gm)].map((line) =>
    unescaped(line[1] ?? line[2] ?? line[3]),
  );
}

function namedBlock(item: ValueType, count: number, names: string[]): ValueType {
  if (names.length !== count) throw new Damage(`a block has ${count} columns and ${names.length} names`);
  return spreadType(item, count, (index) => names[index]);
}

/** A block of the fixed format: the columns of one type, as an array of rows. */
function fixedBlock(values: Dataset, names: string[], open: OpenArray): NamedArray {
  const array = open(values);
  if (attributeOf(values, "PSEUDOATOM") === "object") {
    const pickled = unsupportedType(0, "text or objects that pandas pickled", 'save the frame with format="table"');
    return { array, row: namedBlock(pickled, names.length, names) };
  }
  return { array, row: namedBlock(array.type, isEmpty(values) ? names.length : (array.shape[1] ?? 1), names) };
}

async function namesIn(items: DatasetArray): Promise<string[]> {
  const names = items.type.columns[0]?.decode(await items.read({ start: 0, end: items.shape[0] ?? 0 }));
  if (names?.kind === "text") return Array.from(names.codes, (code) => names.labels[code]);
  if (names?.kind === "numbers") return Array.from(names.values, String);
  throw new Unsupported("its column names are not text. Rename them.");
}

async function fixedFrame(group: Group, open: OpenArray): Promise<RangedTable> {
  if (attributeOf(group, "axis0_variety") !== "regular") {
    throw new Unsupported("its columns have several levels of names. Flatten them before saving.");
  }
  const blocks: NamedArray[] = [];
  for (let block = 0; block < Number(attributeOf(group, "nblocks")); block++) {
    const items = datasetIn(group, `block${block}_items`);
    if (attributeOf(items, "PSEUDOATOM")) throw new Unsupported("its column names are not all text. Rename them.");
    const names = await namesIn(open(items));
    blocks.push(fixedBlock(datasetIn(group, `block${block}_values`), names, open));
  }
  const index = datasetIn(group, attributeOf(group, "axis1_variety") === "regular" ? "axis1" : "axis1_label0");
  if (isEmpty(index)) return arrayTable(blocks, 0);
  // An index of Python objects is one pickle, and so does not give the number of rows.
  const indexes = attributeOf(index, "PSEUDOATOM")
    ? []
    : [underName(open(index), attributeOf(index, "name")?.replace(/^N\.$/, "") || "index")];
  const lengths = [...blocks, ...indexes].filter(({ row }) => row.width > 0).map(({ array }) => array.shape[0]);
  if (new Set(lengths).size > 1) throw new Damage("its blocks differ in length");
  return arrayTable(index.path.endsWith("axis1") ? [...indexes, ...blocks] : blocks, lengths[0] ?? 0);
}

/** The table format is one compound dataset, in which a field is the index, a column or a block of columns. */
function tableFrame(group: Group, open: OpenArray): RangedTable {
  const table = datasetIn(group, "table");
  const array = open(table);
  if (array.refusal) throw new Unsupported(`${array.refusal.columns[0].info.unsupported}.`);
  const fields = (array.metadata.compound_type?.members ?? []).map((member) => {
    const { name, offset, array_type: block } = member;
    const isCategory = attributeOf(table, `${name}_meta`) === "category";
    const stored = typeOf(block ?? member, isSwapped(array.metadata));
    const type = isCategory
      ? unsupportedType(stored.width, "a pandas category", "convert it with astype(str)")
      : stored;
    if (!block) return { name, offset, type };
    return {
      name: "",
      offset,
      type: namedBlock(type, member.size / type.width, pickledNames(attributeOf(table, `${name}_kind`) ?? "")),
    };
  });
  return arrayTable([{ array, row: recordType(array.metadata.size, fields) }], array.shape[0]);
}

/** A DataFrame as `to_hdf` writes it, in either of its formats. */
export async function pandasTable(group: Group, open: OpenArray): Promise<RangedTable> {
  const kind = attributeOf(group, "pandas_type");
  if (kind === "frame") return fixedFrame(group, open);
  if (kind === "frame_table" || kind === "series_table") return tableFrame(group, open);
  throw new Unsupported(`it is a pandas ${kind}. Save a DataFrame, as to_frame() makes.`);
}
