import { BinaryFile, withBinaryFile } from "../binary-file.ts";
import { reading, Unsupported } from "../damage.ts";
import type { EventFile, EventFormat } from "../format.ts";
import { chooseTable } from "../format.ts";
import { rangedFile } from "../ranged-file.ts";
import { type FileIndex, type Key, readIndex } from "./keys.ts";

const TREE = /^(TTree|TNtupleD?)$/;
const TUPLE = /^ROOT::(Experimental::)?RNTuple$/;
/** What a CMS file holds beside its tree of events. */
export const CMS_BOOKKEEPING = ["Runs", "LuminosityBlocks", "MetaData", "ParameterSets", "Parentage"];

const indexOf = (source: BinaryFile): Promise<FileIndex> =>
  reading(source.path, "its header and directories", () => readIndex(source));

const treeNames = ({ keys }: FileIndex): string[] =>
  [...keys].filter(([, { className }]) => TREE.test(className) || TUPLE.test(className)).map(([name]) => name);

function defaultTree(names: string[]): string | undefined {
  const others = names.filter((name) => !CMS_BOOKKEEPING.includes(name));
  return others.length === 1 && others[0] === "Events" ? "Events" : undefined;
}

async function openTable(source: BinaryFile, index: FileIndex, key: Key): Promise<EventFile> {
  if (TREE.test(key.className)) {
    const { readTree } = await import("./ttree/tree.ts");
    return rangedFile(source, await readTree(source, key, index.layoutsStart));
  }
  if (key.className.includes("Experimental")) {
    throw new Unsupported("it is an RNTuple from before the format was fixed. Write it with ROOT 6.34 or later.");
  }
  const { readTuple } = await import("./rntuple/tuple.ts");
  return rangedFile(source, await readTuple(source, key));
}

/**
 * TTree, TNtuple and RNTuple. The reader is our own because jsroot, the only library for them, gives no entries for
 * large LZMA baskets and wrong values for an RNTuple's lists, both without an error, and needs a native build.
 */
const root: EventFormat = {
  async trees(path) {
    const source = new BinaryFile(path);
    return treeNames(await indexOf(source).finally(() => source.close()));
  },
  open: (path, { tree }) =>
    withBinaryFile(path, async (source) => {
      const index = await indexOf(source);
      const names = treeNames(index);
      const name = chooseTable(path, names, "tree", tree ?? defaultTree(names));
      return reading(path, `tree "${name}"`, () => openTable(source, index, index.keys.get(name) as Key));
    }),
};

export default root;
