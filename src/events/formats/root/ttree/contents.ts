import { type Encoding, encodingOfCode, plainEncoding, typeOfName } from "./encodings.ts";
import type { Entries, NumberEntries } from "./entries.ts";
import type { Branch, Leaf } from "./metadata.ts";
import { CODE, type StreamerElement, type Streamers } from "./streamers.ts";

/** One column of a branch, named by the branch and then `suffix`. */
export type Content = { suffix: string; stored: string } & ({ entries: Entries } | { unsupported: string });

/** The byte count and version before an object. A collection has its length as well. */
const OBJECT_HEADER = 6;
const COLLECTION_HEADER = 10;
/** The values of TBranchElement::fType for a member of each object in a TClonesArray and in an STL collection. */
const IN_COLLECTION = [31, 41];
const MOST_SPREAD_COLUMNS = 100;

/** The member code of the type in each class of leaf. That of an unsigned integer is 10 higher. */
const LEAF_CODES = new Map(Object.entries({ O: 18, B: 1, S: 2, I: 3, G: 4, L: 4, F: 5, D: 8, F16: 19, D32: 9 }));

const unsupported = (stored: string, why: string, suffix = ""): Content[] => [{ suffix, stored, unsupported: why }];

const unsupportedType = (type: string): Content[] =>
  unsupported(type, `it holds ${type}, and only numbers, text and lists of them are read; store it split or flattened`);

const text = (stored: string, list: boolean, skip: number): Content[] => [
  { suffix: "", stored, entries: { kind: "text", list, skip } },
];

function numbers(encoding: Encoding, layout: Partial<NumberEntries>, suffix = ""): Content {
  const { items = 1, itemBytes = encoding.width } = layout;
  const entries = { kind: "numbers", encoding, list: items !== 1, skip: 0, offset: 0, ...layout } as const;
  return {
    suffix,
    stored: encoding.name,
    entries: { ...entries, items, itemBytes },
  };
}

const fixed = (encoding: Encoding, items: number): Content =>
  numbers(encoding, { items, entryBytes: items * encoding.width });

/** A list in which each item is `length` numbers. Each place is a column. */
function variable(encoding: Encoding, length: number, skip: number): Content[] {
  if (length === 1) return [numbers(encoding, { items: "fill", skip })];
  const stored = `${encoding.name}[][${length}]`;
  if (length > MOST_SPREAD_COLUMNS) return unsupportedType(stored);
  const layout = { items: "fill", skip, itemBytes: length * encoding.width } as const;
  return [
    ...unsupported(stored, `each of its items is ${length} numbers; add _0 to _${length - 1} to its name for one`),
    ...Array.from({ length }, (_, index) =>
      numbers(encoding, { ...layout, offset: index * encoding.width }, `_${index}`),
    ),
  ];
}

/** An object that is `header` bytes and then its components. */
interface VectorLayout {
  names: string[];
  encoding: Encoding;
  header: number;
}

/** The headers are the byte count, the version and the TObject of each class in turn. */
const PHYSICS_VECTORS = new Map([
  ["TVector2", { names: ["x", "y"], header: 16 }],
  ["TVector3", { names: ["x", "y", "z"], header: 16 }],
  ["TLorentzVector", { names: ["px", "py", "pz", "e"], header: 32 }],
]);
/** A class without a version is written with its checksum as well. */
const CHECKSUM_HEADER = 10;

function vectorLayoutOf(type: string): VectorLayout | undefined {
  const physics = PHYSICS_VECTORS.get(type);
  if (physics) return { ...physics, encoding: plainEncoding("float64") };
  const [, system, last, scalar] =
    /^ROOT::Math::LorentzVector<ROOT::Math::(PxPyPz|PtEtaPhi)([EM])4D<(double|float|Double32_t)> ?>$/.exec(type) ?? [];
  if (!system) return undefined;
  const names = [...(system === "PxPyPz" ? ["px", "py", "pz"] : ["pt", "eta", "phi"]), last.toLowerCase()];
  return { names, encoding: plainEncoding(scalar === "double" ? "float64" : "float32"), header: CHECKSUM_HEADER };
}

/** A column for each component. Without `items`, an entry is one vector. */
function components({ names, encoding, header }: VectorLayout, layout: Partial<NumberEntries>): Content[] {
  const itemBytes = header + names.length * encoding.width;
  const entryBytes = layout.items ? undefined : (layout.skip ?? 0) + itemBytes;
  return names.map((name, index) =>
    numbers(encoding, { ...layout, entryBytes, itemBytes, offset: header + index * encoding.width }, `.${name}`),
  );
}

const itemTypeOf = (type: string): string =>
  /^(?:vector|list|deque|set|ROOT::VecOps::RVec|ROOT::RVec)<(.+?)(?:,[\w:]*[aA]llocator<.+>)? ?>$/.exec(type)?.[1] ??
  "";

/** An object that is written whole. As a member of another, a std::string and a LorentzVector have a header more. */
function wholeObject(type: string, isMember: boolean): Content[] {
  if (type === "TString" || type === "string")
    return text(type, false, isMember && type === "string" ? OBJECT_HEADER : 0);
  const item = itemTypeOf(type);
  const [vector, vectors] = [vectorLayoutOf(type), vectorLayoutOf(item)];
  if (vector) return components(vector, { skip: isMember && !PHYSICS_VECTORS.has(type) ? CHECKSUM_HEADER : 0 });
  if (item === "string" || item === "TString") return text(item, true, COLLECTION_HEADER);
  const layout = { items: "prefixed", skip: COLLECTION_HEADER } as const;
  // LorentzVectors are written member by member, after their class's version and checksum.
  if (vectors) return components(vectors, { ...layout, skip: COLLECTION_HEADER + (PHYSICS_VECTORS.has(item) ? 0 : 6) });
  const [numberType, innerType] = [typeOfName(item), typeOfName(itemTypeOf(item))];
  if (numberType) return [numbers(plainEncoding(numberType), layout)];
  if (!innerType) return unsupportedType(type);
  const encoding = plainEncoding(innerType);
  return (["items", "counts"] as const).map((part) => ({
    suffix: `.${part}`,
    stored: part === "items" ? encoding.name : "uint32",
    entries: { kind: "nested", list: true, skip: COLLECTION_HEADER, encoding, part },
  }));
}

function memberContents(
  { fType, fTitle = "", fTypeName = "", fArrayLength }: StreamerElement,
  inCollection: boolean,
): Content[] {
  const encoding = fType < CODE.object ? encodingOfCode(fType % CODE.array, fTitle) : undefined;
  const length = fArrayLength || 1;
  if (encoding && fType < CODE.counted) return inCollection ? variable(encoding, length, 0) : [fixed(encoding, length)];
  if (inCollection) {
    const vector = PHYSICS_VECTORS.has(fTypeName) && length === 1 && vectorLayoutOf(fTypeName);
    if (vector) return components(vector, { items: "fill" });
    if (fTypeName === "TString" && length === 1) return text(fTypeName, true, 0);
    return unsupportedType(`a list of ${fTypeName}`);
  }
  if (length > 1) return unsupportedType(`${fTypeName}[${length}]`);
  // One byte before a counted array says whether it is there.
  return encoding ? variable(encoding, 1, 1) : wholeObject(fTypeName, true);
}

function elementContents(branch: Branch, streamers: Streamers): Content[] {
  const { fClassName = "", fClassVersion = 0, fCheckSum, fID = -1, fType = 0 } = branch;
  if (fID < 0) return wholeObject(fClassName, false);
  const member = streamers.find(fClassName, fClassVersion, fCheckSum)?.fElements[fID];
  if (!member) return unsupported(fClassName, `the file does not describe its class, ${fClassName}`);
  return memberContents(member, IN_COLLECTION.includes(fType));
}

function leafEncoding({ className, fIsUnsigned, fTitle }: Leaf): Encoding | undefined {
  const code = LEAF_CODES.get(className.replace("TLeaf", ""));
  return code === undefined ? undefined : encodingOfCode(fIsUnsigned && code <= 4 ? code + 10 : code, fTitle);
}

/** The leaves of a plain branch lie one after another in each entry. */
function leafContents(leaves: Leaf[]): Content[] {
  const sizes = leaves.map((leaf) =>
    leaf.fLeafCount ? Number.NaN : leaf.fLen * (leafEncoding(leaf)?.width ?? Number.NaN),
  );
  const sizeOfFirst = (count: number): number => sizes.slice(0, count).reduce((sum, size) => sum + size, 0);
  const contentsOf = (leaf: Leaf, index: number): Content[] => {
    const [encoding, skip] = [leafEncoding(leaf), sizeOfFirst(index)];
    if (!(skip >= 0 && leaf.fLen > 0) || (Number.isNaN(sizes[index]) && index < leaves.length - 1)) {
      return unsupported(
        "leaf list",
        "its branch has a leaf of varying size before the last; give each its own branch",
      );
    }
    if (leaf.className === "TLeafC") return text("char[]", false, skip);
    if (!encoding) return unsupportedType(leaf.className === "TLeafObject" ? leaf.fTitle : leaf.className);
    if (!leaf.fLeafCount) {
      return [numbers(encoding, { items: leaf.fLen, skip, entryBytes: sizeOfFirst(leaves.length) || undefined })];
    }
    return variable(encoding, leaf.fLen, skip);
  };
  return leaves.flatMap((leaf, index) =>
    contentsOf(leaf, index).map((content) => ({
      ...content,
      suffix: (leaves.length > 1 ? `.${leaf.fName}` : "") + content.suffix,
    })),
  );
}

/** The columns in a branch that has no branches under it. */
export function contentsOf(branch: Branch, streamers: Streamers): Content[] {
  if (branch.fFileName)
    return unsupported("", `its data are in another file, ${branch.fFileName}; merge them with hadd`);
  if (branch.className === "TBranchElement") return elementContents(branch, streamers);
  if (branch.className === "TBranch") return leafContents(branch.fLeaves);
  const { fClassName = branch.className } = branch;
  const vector = branch.className === "TBranchObject" && vectorLayoutOf(fClassName);
  // Each entry starts with the name of its class, between a length and a zero.
  return vector ? components(vector, { skip: fClassName.length + 2 }) : unsupportedType(fClassName);
}
