// What a file tells before its events are read: its columns, whose weights they hold, and what was generated.
import { statSync } from "node:fs";
import type { ColumnInfo } from "../events/columns.ts";
import type { EventFile, OpenOptions } from "../events/formats/format.ts";
import { isRootFile, openEventFile, treesOf } from "../events/formats/registry.ts";
import { readHistogram } from "../events/formats/root/histogram.ts";
import { CMS_BOOKKEEPING } from "../events/formats/root/root.ts";
import { allNumbersOf } from "../events/rows.ts";
import { sum } from "../numerics/vectors.ts";
import { InputError, unknownName } from "../runtime/errors.ts";
import { defineTask } from "../runtime/task.ts";

/** Where each file keeps the sum of its generator's weights from before a skim. Bins count from 1, as in ROOT. */
export type SumPlace = { tree: string; branch: string } | { histogram: string; bin: number };

/** The kinds of file that say which column is the generator's weight. */
export type Convention = "LHE" | "NanoAOD" | "Delphes";

/** What was generated for a file, before any skim. */
export interface Generated {
  sum: number;
  events?: number;
}

export interface FileFacts {
  columns: ColumnInfo[];
  parts: number;
  partRows?: number[];
  doubt?: string;
  bytes: number;
  /** The tree to open. */
  tree?: string;
  /** The same, but absent where it is the one that is read by default, so that a table has one name. */
  table?: string;
  convention?: Convention;
  /** By the `Runs` tree of NanoAOD. */
  runs?: Generated;
  /** At the place that was asked for. */
  statedSum?: number;
}

async function withTable<Value>(path: string, tree: string, use: (file: EventFile) => Promise<Value>): Promise<Value> {
  const file = await openEventFile(path, { tree });
  return use(file).finally(() => file.close());
}

async function sumOfColumn(file: EventFile, name: string): Promise<number> {
  let total = 0;
  for (let part = 0; part < file.parts; part++) {
    for await (const { columns } of file.read(part, [name])) {
      for (const column of columns.values()) total += sum(allNumbersOf(column));
    }
  }
  return total;
}

/** Version 6 of NanoAOD ends these names with an underscore. Data have neither. */
async function generatedIn(runs: EventFile): Promise<Generated | undefined> {
  const [weights, events] = ["genEventSumw", "genEventCount"].map(
    (branch) => runs.columns.find(({ name }) => name === branch || name === `${branch}_`)?.name,
  );
  if (weights === undefined) return undefined;
  return { sum: await sumOfColumn(runs, weights), events: events ? await sumOfColumn(runs, events) : undefined };
}

async function sumAt(path: string, place: SumPlace): Promise<number> {
  if ("histogram" in place) {
    const { histogram, bin } = place;
    const contents = await readHistogram(path, histogram);
    if (bin < contents.length) return contents[bin];
    throw new InputError(`"${histogram}" in ${path} has the bins 1 to ${contents.length - 2}, and no bin ${bin}.`);
  }
  const { tree, branch } = place;
  if ((await treesOf(path)).length === 0)
    throw new InputError(`${path} holds no trees. Give sum_of_weights as a number.`);
  return withTable(path, tree, async (file) => {
    const column = file.columns.find(({ name }) => name === branch);
    const names = file.columns.map(({ name }) => name);
    if (!column) throw unknownName(`The tree "${tree}" of ${path} has no branch "${branch}".`, branch, names);
    if (column.type === "number" && !column.list) return sumOfColumn(file, branch);
    throw new InputError(`The branch "${branch}" of ${path} must hold one number an entry. Name the nominal sum.`);
  });
}

function conventionOf(file: EventFile, isRoot: boolean, isCms: boolean): Convention | undefined {
  const has = (wanted: string): boolean => file.columns.some(({ name }) => name === wanted);
  if (file.generator) return "LHE";
  if (isRoot && isCms && has("genWeight")) return "NanoAOD";
  return isRoot && has("Event.Weight") ? "Delphes" : undefined;
}

export interface FactOptions extends OpenOptions {
  place?: SumPlace;
}

export async function fileFacts(path: string, options: FactOptions): Promise<FileFacts> {
  const { place, layout } = options;
  const isRoot = isRootFile(path);
  const trees = isRoot || options.tree !== undefined ? await treesOf(path) : [];
  const runs = isRoot && trees.includes("Runs") ? await withTable(path, "Runs", generatedIn) : undefined;
  const sums = { runs, statedSum: place && (await sumAt(path, place)), bytes: statSync(path).size };
  const ofSums = place && "tree" in place ? place.tree : undefined;
  const ofEvents = trees.filter((name) => name !== ofSums && !CMS_BOOKKEEPING.includes(name));
  const named = options.tree?.replace(/^\/|\/$/g, "");
  // A skim that keeps no event may write no tree for them, and its file still counts in the sum of weights.
  if (isRoot && (runs || place) && ofEvents.length === 0 && !trees.includes(named ?? "")) {
    return { ...sums, columns: [], parts: 0, partRows: [] };
  }
  const only = ofEvents.length === 1 ? ofEvents[0] : undefined;
  const tree = options.tree ?? (ofSums === undefined ? undefined : only);
  const file = await openEventFile(path, { tree, layout });
  file.close();
  const { columns, parts, partRows, doubt } = file;
  const table = named ?? only;
  const isDefault = trees.length === 1 || (isRoot && table === "Events");
  const convention = conventionOf(file, isRoot, runs !== undefined || table === "Events");
  return { ...sums, columns, parts, partRows, doubt, tree, table: isDefault ? undefined : table, convention };
}

export default defineTask("file-facts", ({ paths, options }: { paths: string[]; options: FactOptions }, index) =>
  fileFacts(paths[index], options),
);
