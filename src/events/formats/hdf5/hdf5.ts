import type { Dataset, File, Group } from "h5wasm/node";
import { ArrayGroups, groupName } from "../arrays/groups.ts";
import { chooseTable } from "../choose-table.ts";
import { reading } from "../damage.ts";
import type { EventFormat } from "../format.ts";
import { type RangedTable, rangedFile } from "../ranged-file.ts";
import { arrayOf, type DatasetArray } from "./datasets.ts";
import { datasetsUnder, guarded, openFile } from "./library.ts";
import { isPandas, pandasTable } from "./pandas.ts";

/** The tables of an open file: pandas' frames, and groups of plain datasets. */
class Tables {
  readonly path: string;
  readonly #file: File;
  readonly #frames = new Map<string, Group>();
  readonly #opened: DatasetArray[] = [];
  readonly #groups: ArrayGroups;

  constructor(path: string) {
    this.path = path;
    this.#file = openFile(path);
    try {
      const datasets = datasetsUnder(this.#file, (group) => {
        const isFrame = isPandas(group);
        if (isFrame) this.#frames.set(groupName(group.path), group);
        return !isFrame;
      });
      this.#groups = new ArrayGroups(datasets.map((dataset) => this.#open(dataset)));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #open(dataset: Dataset): DatasetArray {
    const array = arrayOf(dataset);
    this.#opened.push(array);
    return array;
  }

  names(): string[] {
    return [...this.#frames.keys(), ...this.#groups.tables()];
  }

  async read(tree: string | undefined): Promise<RangedTable> {
    const isKnown = tree !== undefined && this.#groups.has(groupName(tree));
    const name = isKnown ? groupName(tree) : chooseTable(this.path, this.names(), "table", tree);
    const frame = this.#frames.get(name);
    return reading(this.path, `table "${name}"`, () =>
      frame ? pandasTable(frame, (dataset) => this.#open(dataset)) : this.#groups.table(this.path, name),
    );
  }

  close(): void {
    guarded(() => {
      for (const array of this.#opened) array.release();
      this.#file.close();
    });
  }
}

const openTables = (path: string): Promise<Tables> => reading(path, "its header and groups", () => new Tables(path));

/** HDF5 files, as h5py, PyTables and pandas write them. */
const hdf5: EventFormat = {
  async trees(path) {
    const tables = await openTables(path);
    tables.close();
    return tables.names();
  },
  async open(path, { tree }) {
    const tables = await openTables(path);
    try {
      return rangedFile(tables, await tables.read(tree));
    } catch (error) {
      tables.close();
      throw error;
    }
  },
};

export default hdf5;
