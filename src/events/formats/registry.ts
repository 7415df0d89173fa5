import { InputError } from "../../runtime/errors.ts";
import type { EventFile, EventFormat, OpenOptions } from "./format.ts";

type FormatLoader = () => Promise<{ default: EventFormat }>;

const ROOT_ENDING = /\.root(\.\d+)?$/i;

export const isRootFile = (path: string): boolean => ROOT_ENDING.test(path);

/** The formats by the ending of a file's name. A file that matches none is a text table. */
const FORMATS: [RegExp, FormatLoader][] = [
  [/\.(parquet|parq|pq)$/i, () => import("./parquet/parquet.ts")],
  [/\.lhef?(\.gz)?$/i, () => import("./lhe/lhe.ts")],
  [/\.lhco(\.gz)?$/i, () => import("./lhco.ts")],
  [ROOT_ENDING, () => import("./root/root.ts")],
  [/\.(h5|hdf5?|hd5|he5)$/i, () => import("./hdf5/hdf5.ts")],
  [/\.npy$/i, () => import("./numpy/npy.ts")],
  [/\.npz$/i, () => import("./numpy/npz.ts")],
];

const textTable: FormatLoader = () => import("./text/text.ts");

async function formatOf(path: string): Promise<EventFormat> {
  const load = FORMATS.find(([ending]) => ending.test(path))?.[1] ?? textTable;
  return (await load()).default;
}

export const isTextTable = (path: string): boolean => !FORMATS.some(([ending]) => ending.test(path));

/** Opens a file of events in the format that its name shows. The caller closes it. */
export async function openEventFile(path: string, options: OpenOptions = {}): Promise<EventFile> {
  if (options.layout && !isTextTable(path)) throw new InputError(`${path} is not a text table, so it takes no layout.`);
  return (await formatOf(path)).open(path, options);
}

/** The names that `tree` may take. A format that holds one table has none. */
export const treesOf = async (path: string): Promise<string[]> => (await (await formatOf(path)).trees?.(path)) ?? [];
