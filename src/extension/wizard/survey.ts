// What the wizard reads of the user's files. It runs in the helper process.
import type { ColumnInfo, FlatColumn, ListColumn } from "../../events/columns.ts";
import type { EventFile, FileCrossSection } from "../../events/formats/format.ts";
import { openEventFile, treesOf } from "../../events/formats/registry.ts";
import { allNumbersOf } from "../../events/rows.ts";
import { sum } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import { fileFacts } from "../../samples/file-facts.task.ts";
import { kindOf, type Multiplicities } from "./particles.ts";

/** A file, or one of the trees in it. */
export interface EventTable {
  file: string;
  tree?: string;
}

export interface TableSurvey extends EventTable {
  columns: ColumnInfo[];
  /** Whether the format says which column is the generator's weight, so that a sample needs no `weight`. */
  hasOwnWeight: boolean;
  /** A skim may have left no event in a file, which still counts in its process's sum of weights. */
  isEmpty: boolean;
  /** These two are those of an LHE file. */
  crossSection?: FileCrossSection;
  particles?: Multiplicities;
}

/** The leading particles of a kind that are offered, and the share of events that must have each. */
const LEADING = { most: 4, share: 0.05 };
const MOST_LABELS = 50;

async function withTable<Value>(
  { file, tree }: EventTable,
  use: (events: EventFile) => Promise<Value>,
): Promise<Value> {
  const events = await openEventFile(file, { tree });
  return use(events).finally(() => events.close());
}

/** The trees to choose from. There are none where the file has one table, or one that is read by default. */
export async function treeChoices(file: string): Promise<string[]> {
  const trees = await treesOf(file);
  if (trees.length < 2) return [];
  return withTable({ file }, async () => []).catch(() => trees);
}

/** The whole file is read: a merged one holds its processes one after another, and its rate may lie in its weights. */
async function surveyLhe(
  events: EventFile,
  generator: NonNullable<EventFile["generator"]>,
): Promise<Pick<TableSurvey, "crossSection" | "particles">> {
  const totals = { events: 0, sumOfWeights: 0 };
  /** For each kind, the events that have a first, a second, … particle of it. */
  const filled = new Map<string, number[]>();
  const names = [generator.weight, "particles.pdg_id", "particles.status"];
  for (let part = 0; part < events.parts; part++) {
    for await (const { rows, columns } of events.read(part, names)) {
      const [weights, ids, statuses] = names.map((name) => allNumbersOf(columns.get(name) as ListColumn));
      const { offsets } = columns.get("particles.status") as ListColumn;
      totals.events += rows;
      totals.sumOfWeights += sum(weights);
      for (let row = 0; row < rows; row++) {
        const seen = new Map<string, number>();
        for (let item = offsets[row]; item < offsets[row + 1]; item++) {
          if (statuses[item] !== 1) continue;
          const kind = kindOf(ids[item]);
          const [place, counts] = [seen.get(kind) ?? 0, filled.get(kind) ?? []];
          counts[place] = (counts[place] ?? 0) + 1;
          seen.set(kind, place + 1);
          filled.set(kind, counts);
        }
      }
    }
  }
  const common = (counts: number[]): number =>
    counts.slice(0, LEADING.most).filter((count) => count >= LEADING.share * totals.events).length;
  const particles = Object.fromEntries([...filled].map(([kind, counts]) => [kind, common(counts)]));
  return { crossSection: generator.crossSection(totals), particles };
}

export async function surveyTable(table: EventTable): Promise<TableSurvey> {
  const { file, tree } = table;
  const { columns, convention, partRows } = await fileFacts(file, { tree });
  const ofLhe =
    convention === "LHE" &&
    (await withTable(table, async (events) => events.generator && surveyLhe(events, events.generator)));
  const isEmpty = partRows !== undefined && sum(partRows) === 0;
  return { ...table, columns, isEmpty, hasOwnWeight: convention !== undefined, ...ofLhe };
}

function* literalsIn(column: FlatColumn): Iterable<string> {
  if (column.kind === "text") yield* column.labels.map((label) => JSON.stringify(label));
  else for (const value of new Set<number | bigint>(column.values)) if (!Number.isNaN(value)) yield String(value);
}

/** The values of a column of labels, as they are written in an expression. */
export const labelsIn = ({ column, ...table }: EventTable & { column: string }): Promise<string[]> =>
  withTable(table, async (events) => {
    const labels = new Set<string>();
    for (let part = 0; part < events.parts; part++) {
      for await (const { columns } of events.read(part, [column])) {
        for (const literal of literalsIn(columns.get(column) as FlatColumn)) labels.add(literal);
        if (labels.size > MOST_LABELS) {
          throw new InputError(
            `"${column}" takes over ${MOST_LABELS} values. Pick the column that labels the classes.`,
          );
        }
      }
    }
    return [...labels].sort();
  });
