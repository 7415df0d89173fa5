import { ArrayGroups, groupName, TOP } from "../arrays/groups.ts";
import type { StoredArray } from "../arrays/table.ts";
import { Damage, reading } from "../damage.ts";
import type { EventFormat } from "../format.ts";
import { chooseTable } from "../format.ts";
import { rangedFile } from "../ranged-file.ts";
import { arrayOf } from "./datasets.ts";
import { Hdf5File } from "./library.ts";
import { isPandas, pandasTable } from "./pandas.ts";

const DEEPEST_GROUP = 32;

interface Contents {
  file: Hdf5File;
  /** The groups that pandas wrote. */
  frames: string[];
  /** All other datasets. */
  groups: ArrayGroups;
  names: string[];
}

function listContents(file: Hdf5File): Contents {
  const frames: string[] = [];
  const arraysUnder = (group: string, depth: number): StoredArray[] => {
    if (depth > DEEPEST_GROUP) throw new Damage("a group contains itself");
    if (isPandas(file, group)) {
      frames.push(group);
      return [];
    }
    return file.namesIn(group).flatMap((name) => {
      const place = group === TOP ? name : `${group}/${name}`;
      const kind = file.kindOf(place);
      if (kind === "dataset") return arrayOf(file, place);
      return kind === "group" ? arraysUnder(place, depth + 1) : [];
    });
  };
  const groups = new ArrayGroups(arraysUnder(TOP, 0));
  return { file, frames, groups, names: [...frames, ...groups.tables()] };
}

/** Hands a file's contents to `use`, and closes it only if that fails. */
async function withContents<Result>(path: string, use: (contents: Contents) => Promise<Result>): Promise<Result> {
  const file = await reading(path, "its header", () => Hdf5File.open(path));
  try {
    return await use(await reading(path, "its groups", () => listContents(file)));
  } catch (error) {
    file.close();
    throw error;
  }
}

/** HDF5 files, as h5py, PyTables and pandas write them. */
const hdf5: EventFormat = {
  trees: (path) =>
    withContents(path, async ({ file, names }) => {
      file.close();
      return names;
    }),
  open: (path, { tree }) =>
    withContents(path, async ({ file, frames, groups, names }) => {
      const isKnown = tree !== undefined && groups.has(groupName(tree));
      const name = isKnown ? groupName(tree) : chooseTable(path, names, "table", tree);
      const table = await reading(path, `table "${name}"`, () =>
        frames.includes(name) ? pandasTable(file, name) : groups.table(path, name),
      );
      return rangedFile({ path, close: () => file.close() }, table);
    }),
};

export default hdf5;
