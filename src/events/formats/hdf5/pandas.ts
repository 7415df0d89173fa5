import { arrayTable, type NamedArray, underName } from "../arrays/table.ts";
import { recordType, spreadType, unsupportedType, type ValueType } from "../arrays/value-types.ts";
import { Damage, Unsupported } from "../damage.ts";
import type { RangedTable } from "../ranged-file.ts";
import { arrayOf } from "./datasets.ts";
import type { Hdf5File } from "./library.ts";

const PICKLED_NONE = "N.";

export const isPandas = (file: Hdf5File, group: string): boolean => file.attribute(group, "pandas_type") !== undefined;

/** pandas stands one made-up value in for an empty array, and notes its real shape. */
const isEmpty = (file: Hdf5File, dataset: string): boolean => file.attribute(dataset, "shape") !== undefined;

/** An array of Python objects is one pickle. */
const isPickle = (file: Hdf5File, dataset: string): boolean => file.attribute(dataset, "PSEUDOATOM") === "object";

/**
 * The strings and integers in a pickled list of names. PyTables pickles attributes in protocol 0, which is lines of
 * text, so they are picked out and nothing is unpickled.
 */
function pickledNames(pickle: string): string[] {
  const unescaped = (text: string): string =>
    text.replace(/\\u([\da-f]{4})|\\U(000[\da-f]{5})/g, (_, short, long) => String.fromCodePoint(Number.parseInt(short ?? long, 16)));
  return [...pickle.matchAll(/^a?(?:V(.*)|S'(.*)'|[IL](-?\d+)L?)$/gm)].map((line) => unescaped(line[1] ?? line[2] ?? line[3]));
}

function namedBlock(item: ValueType, count: number, names: string[]): ValueType {
  if (names.length !== count) throw new Damage(`a block has ${count} columns and ${names.length} names`);
  return spreadType(item, count, (index) => names[index]);
}

async function storedNames(file: Hdf5File, dataset: string): Promise<string[]> {
  const { type, shape, read } = arrayOf(file, dataset);
  const names = type.columns[0]?.decode(await read({ start: 0, end: shape[0] ?? 0 }));
  if (names?.kind === "text") return Array.from(names.codes, (code) => names.labels[code]);
  if (names?.kind === "numbers") return Array.from(names.values, String);
  throw new Unsupported("its column names are not all text. Rename them.");
}

/** A block of the fixed format: the columns of one type, as an array of rows. */
async function fixedBlock(file: Hdf5File, block: string): Promise<NamedArray> {
  const names = await storedNames(file, `${block}_items`);
  const array = arrayOf(file, `${block}_values`);
  if (isPickle(file, array.path)) {
    const pickled = unsupportedType(0, "text or objects that pandas pickled", 'save the frame with format="table"');
    return { array, row: namedBlock(pickled, names.length, names) };
  }
  return { array, row: namedBlock(array.type, isEmpty(file, array.path) ? names.length : (array.shape[1] ?? 1), names) };
}

async function fixedFrame(file: Hdf5File, group: string): Promise<RangedTable> {
  if (file.attribute(group, "axis0_variety") !== "regular") {
    throw new Unsupported("its columns have several levels of names. Flatten them before saving.");
  }
  const arrays: NamedArray[] = [];
  const hasPlainIndex = file.attribute(group, "axis1_variety") === "regular";
  const index = `${group}/${hasPlainIndex ? "axis1" : "axis1_label0"}`;
  if (hasPlainIndex && !isPickle(file, index)) {
    const name = file.attribute(index, "name");
    arrays.push(underName(arrayOf(file, index), name && name !== PICKLED_NONE ? name : "index"));
  }
  for (const name of file.namesIn(group)) {
    const block = /^(block\d+)_items$/.exec(name)?.[1];
    if (block) arrays.push(await fixedBlock(file, `${group}/${block}`));
  }
  if (isEmpty(file, index)) return arrayTable(arrays, 0);
  const lengths = new Set(arrays.filter(({ row }) => row.width > 0).map(({ array }) => array.shape[0]));
  if (lengths.size !== 1) throw new Damage("its blocks have no common length");
  return arrayTable(arrays, [...lengths][0]);
}

/** The table format is one compound dataset, in which a field is the index, a column or a block of columns. */
function tableFrame(file: Hdf5File, group: string): RangedTable {
  const array = arrayOf(file, `${group}/table`);
  const fields = (array.metadata.compound_type?.members ?? []).map((member) => {
    const { name, offset, array_type: block } = member;
    const stored = array.typeOf(block ?? member);
    const isCategory = file.attribute(array.path, `${name}_meta`) === "category";
    const type = isCategory ? unsupportedType(stored.width, "a pandas category", "convert it with astype(str)") : stored;
    if (!block) return { name, offset, type };
    const names = pickledNames(file.attribute(array.path, `${name}_kind`) ?? "");
    return { name: "", offset, type: namedBlock(type, member.size / type.width, names) };
  });
  return arrayTable([{ array, row: recordType(array.metadata.size, fields) }], array.shape[0]);
}

/** A DataFrame as `to_hdf` writes it, in either of its formats. */
export async function pandasTable(file: Hdf5File, group: string): Promise<RangedTable> {
  const kind = file.attribute(group, "pandas_type");
  if (kind === "frame") return fixedFrame(file, group);
  if (kind === "frame_table" || kind === "series_table") return tableFrame(file, group);
  throw new Unsupported(`it is a pandas ${kind}. Save a DataFrame, as to_frame() makes.`);
}
