// The events that pass a sample's cuts, as a table for other programs.
import { numbersColumn } from "../events/build-columns.ts";
import type { Column } from "../events/columns.ts";
import type { Formula } from "../events/expressions/formula.ts";
import { type WrittenColumn, writeParquet } from "../events/formats/parquet/write.ts";
import { joinRows } from "../events/rows.ts";
import { selectEvents } from "../events/select-events.ts";
import { missingColumn } from "../events/select-part.ts";
import type { Work } from "../runtime/work.ts";
import type { Sample } from "./sample.ts";
import { keptFormula } from "./scope.ts";
import type { Selection } from "./selection.ts";

function holdsOf(formula: Formula, { dataset }: Selection): WrittenColumn["holds"] {
  if (formula.type.of === "truth") return "truths";
  const stored = formula.kind === "column" ? dataset.columns.get(formula.name)?.stored : undefined;
  return formula.type.of === "position" || /^u?int\d+/i.test(stored ?? "") ? "integers" : undefined;
}

const isWhole = (column: Column): boolean =>
  column.kind === "lists"
    ? isWhole(column.items)
    : column.kind !== "numbers" || column.values.every((value) => !(value % 1));

/** The values of these expressions as they are, lists, text and 64-bit integers included, in the order of `load`. */
export async function keptColumns(
  samples: Sample[],
  expressions: readonly string[],
  work: Work,
): Promise<WrittenColumn[]> {
  if (expressions.length === 0) return [];
  const selections = samples.flatMap(({ definition }) => definition.selections);
  const formulas = selections.map((selection) => expressions.map((text) => keptFormula(text, selection)));
  const read: Column[][][] = [];
  for (const [index, { dataset, cuts, sample }] of selections.entries()) {
    const query = { cuts, values: [], totals: [], ids: false, columns: formulas[index] };
    read.push((await selectEvents(dataset.origins, query, work, `Reading ${sample}`)).columns);
  }
  return expressions.map((name, at) => {
    const pieces = read.flatMap((columns) => columns[at]);
    const column = pieces.length > 0 ? joinRows(pieces) : missingColumn(formulas[0][at], 0);
    const [holds, ...others] = selections.map((selection, index) => holdsOf(formulas[index][at], selection));
    return { name, column, holds: others.every((other) => other === holds) && isWhole(column) ? holds : undefined };
  });
}

/** The name of each event's sample. */
export function sampleColumn(parts: { name: string; count: number }[]): WrittenColumn {
  const pieces = parts.map(({ count }, code) => numbersColumn(new Float32Array(count).fill(code)));
  const codes = Int32Array.from((joinRows(pieces) as Column & { kind: "numbers" }).values);
  return { name: "sample", column: { kind: "text", codes, labels: parts.map(({ name }) => name) } };
}

/** Adds columns to a table. One whose name is taken gets the prefix before it. */
export function withColumns(table: WrittenColumn[], added: WrittenColumn[], prefix: string): WrittenColumn[] {
  const taken = new Set(table.map(({ name }) => name));
  const renamed = added.map((column) => {
    let { name } = column;
    while (taken.has(name)) name = prefix + name;
    taken.add(name);
    return { ...column, name };
  });
  return [...table, ...renamed];
}

/** Writes each event's process, its weight in expected events if it has one, and the kept columns or else all. */
export async function writeSample(
  path: string,
  sample: Sample,
  keep: readonly string[] | undefined,
  work: Work,
): Promise<void> {
  const table = [sampleColumn(await sample.members(work))];
  if (sample.normalised) {
    await sample.expectedYield(work);
    const { weights } = await sample.load([], work);
    table.push({
      name: "weight",
      column: numbersColumn(Float64Array.from(weights, (weight) => weight * sample.scale)),
    });
  }
  const names = keep ?? sample.columns.flatMap(({ name, unsupported }) => (unsupported ? [] : name));
  writeParquet(path, withColumns(table, await keptColumns([sample], names, work), "kept_"));
}
