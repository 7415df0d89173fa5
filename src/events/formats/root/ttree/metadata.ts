import type { BinaryFile } from "../../binary-file.ts";
import { Damage } from "../../damage.ts";
import { type Key, keyAt, readBody } from "../keys.ts";
import type { Basket } from "./basket.ts";
import { ObjectReader, type RootObject } from "./objects.ts";
import { DESCRIBING_STREAMERS, type StreamerInfo, Streamers } from "./streamers.ts";

/** The members of TLeaf that we use. */
export interface Leaf {
  className: string;
  fName: string;
  fTitle: string;
  /** The numbers in an entry, or for each that `fLeafCount` counts. */
  fLen: number;
  fIsUnsigned: number;
  fLeafCount: Leaf | null;
}

/** The members of TBranch and, from `fClassName` on, of TBranchElement that we use. */
export interface Branch {
  className: string;
  fName: string;
  fEntries: number;
  fFileName: string;
  fBranches: Branch[];
  fLeaves: Leaf[];
  /** How many baskets have records of their own. */
  fWriteBasket: number;
  fBasketEntry: number[];
  fBasketSeek: number[];
  fBasketBytes: number[];
  fBaskets: (Basket | null)[];
  fClassName?: string;
  fClassVersion?: number;
  fCheckSum?: number;
  /** Which member of the class the branch holds. It is negative for a whole object. */
  fID?: number;
  fType?: number;
}

export interface TTree {
  fEntries: number;
  fBranches: Branch[];
}

type Shape = Record<string, "string" | "number" | "array">;

const BRANCH: Shape = {
  fName: "string",
  fEntries: "number",
  fBranches: "array",
  fLeaves: "array",
  fWriteBasket: "number",
  fBasketEntry: "array",
  fBasketSeek: "array",
  fBasketBytes: "array",
  fBaskets: "array",
};

/** The file itself describes its classes, so a damaged one can describe them wrongly. */
function checked<Checked>(object: unknown, what: string, shape: Shape): Checked {
  for (const [name, kind] of Object.entries(shape)) {
    const value = (object as RootObject | null)?.[name];
    if ((Array.isArray(value) ? "array" : typeof value) !== kind) throw new Damage(`a ${what} lacks its ${name}`);
  }
  return object as Checked;
}

function checkedBranch(object: unknown, seen: Set<unknown>): Branch {
  if (seen.has(object)) throw new Damage("a branch contains itself");
  seen.add(object);
  const read = object as RootObject | null;
  if (read?.className === "TBranchClones") {
    const empty = Object.entries(BRANCH).map(([name, kind]) => [name, kind === "array" ? [] : 0]);
    return { ...Object.fromEntries(empty), ...read };
  }
  const branch = checked<Branch>(object, "branch", BRANCH);
  for (const leaf of branch.fLeaves) checked(leaf, "leaf", { fName: "string", fTitle: "string", fLen: "number" });
  return { ...branch, fBranches: branch.fBranches.map((child) => checkedBranch(child, seen)) };
}

const readObject = async (source: BinaryFile, key: Key, streamers: Streamers): Promise<unknown> =>
  new ObjectReader(await readBody(source, key), key.keyBytes, streamers).read(key.className);

async function readLayouts(source: BinaryFile, start: number): Promise<Streamers> {
  const list = await readObject(
    source,
    { ...keyAt(source, start), className: "TList" },
    new Streamers(DESCRIBING_STREAMERS),
  );
  const streamers = (list as (RootObject | null)[])
    .filter((item) => item?.className === "TStreamerInfo")
    .map((item) => checked<StreamerInfo>(item, "class layout", { fElements: "array" }));
  for (const member of streamers.flatMap((layout) => layout.fElements)) checked(member, "member", { fType: "number" });
  return new Streamers([...streamers, ...DESCRIBING_STREAMERS]);
}

/** A tree's branches, and the streamers of the classes that they may hold. */
export async function readTreeMetadata(
  source: BinaryFile,
  key: Key,
  layoutsStart: number,
): Promise<{ tree: TTree; streamers: Streamers }> {
  const streamers = await readLayouts(source, layoutsStart);
  const tree = checked<TTree>(await readObject(source, key, streamers), "tree", {
    fEntries: "number",
    fBranches: "array",
  });
  const seen = new Set();
  return { tree: { ...tree, fBranches: tree.fBranches.map((branch) => checkedBranch(branch, seen)) }, streamers };
}
