import type { Column } from "../../events/columns.ts";
import { InputError } from "../../runtime/errors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import type { DataFile, PlanContext } from "../card.ts";

/** Columns and their values, in the order chosen, which an object would not keep for names such as "95". */
type Row = (readonly [column: string, value: number | string])[];

function valueIn(column: Column | undefined, row: number): number | string | undefined {
  if (column?.kind === "text") return column.labels[column.codes[row]] || undefined;
  if (column?.kind === "integers") return String(column.values[row]);
  if (column?.kind !== "numbers" || Number.isNaN(column.values[row])) return undefined;
  // Single precision would turn 0.1 into 0.10000000149, which then names no file.
  return column.values instanceof Float32Array ? Number(column.values[row].toPrecision(7)) : column.values[row];
}

type Choose = (columns: string[]) => string[];

async function readRows({ path, shown }: DataFile, choose: Choose): Promise<Row[]> {
  const file = await (await import("../../events/formats/registry.ts")).openEventFile(path, {});
  try {
    const names = choose(file.columns.map(({ name }) => name));
    const rows: Row[] = [];
    for (let part = 0; part < file.parts; part++) {
      for await (const batch of file.read(part, names)) {
        requireWithinLimit(rows.length + batch.rows, "scanPoints", `rows in ${shown}`, "Split the table.");
        for (let row = 0; row < batch.rows; row++) {
          const cells = names.map((name) => [name, valueIn(batch.columns.get(name), row)] as const);
          const gap = cells.find(([, value]) => value === undefined);
          if (gap)
            throw new InputError(`Row ${rows.length + 1} of ${shown} has no single value of "${gap[0]}". Fill it in.`);
          rows.push(cells as Row);
        }
      }
    }
    if (rows.length === 0) throw new InputError(`${shown} has no rows. Add one for each point.`);
    return rows;
  } finally {
    file.close();
  }
}

/** The rows of a small table. `purpose` stands for `choose` in the key under which they are remembered. */
export async function tableRows(
  context: PlanContext,
  pattern: string,
  purpose: unknown,
  choose: Choose,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const file of await context.files(pattern)) {
    rows.push(...(await context.stored(["table rows", file.hash, purpose], () => readRows(file, choose))));
  }
  return rows;
}
