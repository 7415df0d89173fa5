import { statSync } from "node:fs";
import { InputError } from "../runtime/errors.ts";
import type { Work } from "../runtime/work.ts";
import type { ColumnOverview } from "./column-overview.ts";
import type { ColumnInfo } from "./columns.ts";
import type { FileCrossSection, OpenOptions } from "./formats/format.ts";
import { openEventFile, treesOf } from "./formats/registry.ts";
import inspectParts, { joinInspected, NO_EVENTS } from "./inspect.task.ts";

/** A column that cannot be read, or that has no events, has no overview. */
export type InspectedColumn = ColumnInfo & Partial<ColumnOverview>;

export interface InspectedTable {
  /** Its name for the `tree` key, in a format that has names. */
  tree?: string;
  events: number;
  columns: InspectedColumn[];
  /** For a file with its own normalisation. */
  crossSection?: FileCrossSection;
  warnings: string[];
}

export interface Inspection {
  /** The names of all the file's tables, in a format that has names. */
  trees: string[];
  /** The one that `tree` names, or else all. */
  tables: InspectedTable[];
}

/** Enough for an even load and a moving progress bar. */
const MOST_SHARES = 32;

async function inspectTable(path: string, options: OpenOptions, work: Work): Promise<InspectedTable> {
  const { tree } = options;
  const file = await openEventFile(path, options);
  file.close();
  const names = file.columns.filter((column) => !column.unsupported).map((column) => column.name);
  const partsEach = Math.max(1, Math.ceil(file.parts / MOST_SHARES));
  const shares = Math.ceil(file.parts / partsEach);
  let done = 0;
  const pieces = await work.threads.map(inspectParts, { path, options, names, partsEach }, shares, {
    onResult: () => work.progress({ stage: `Reading ${tree ?? "events"}`, fraction: ++done / shares }),
  });
  const total = pieces.reduce(joinInspected, NO_EVENTS);
  const overviews = new Map(names.map((name, index) => [name, total.columns[index]]));
  return {
    tree,
    events: total.events,
    columns: file.columns.map((column) => ({ ...column, ...overviews.get(column.name) })),
    crossSection: file.generator?.crossSection(total),
    warnings: file.doubt ? [`${path} ${file.doubt}`] : [],
  };
}

/** Reads a whole file of events, and describes it in plain data. */
export async function inspectFile(path: string, { tree, layout }: OpenOptions, work: Work): Promise<Inspection> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`There is no file ${path}. Check the path.`);
  const trees = await treesOf(path);
  const tables: InspectedTable[] = [];
  for (const name of tree === undefined && trees.length > 0 ? trees : [tree])
    tables.push(await inspectTable(path, { tree: name, layout }, work));
  return { trees, tables };
}
