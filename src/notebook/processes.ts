// A sample's table of `processes` is short for a sample of each row, and one that joins them.
import { InputError } from "../runtime/errors.ts";
import { isMapping } from "./schema.ts";
import { type CardSyntax, problemIn } from "./syntax.ts";

/** Keys that would be ambiguous beside a table, as they could be meant for each process or for their sum. */
const OF_ONE_PROCESS = ["file", "generate", "from", "cross_section", "yield"];

/** Why a row cannot stand beside the keys that all the rows share. */
function rowFault(row: unknown, shared: Record<string, unknown>): [key: string[], message: string] | undefined {
  if (!isMapping(row)) return [[], "Write a process as {file: wz.root, cross_section: 4.4 pb}."];
  const reserved = ["sample", "processes"].find((key) => key in row);
  if (reserved) return [[reserved], `A process has no key "${reserved}". Remove it.`];
  const both = ["define", "cut"].find((key) => key in row && key in shared);
  const remedy = "Move the shared one to a selection card, and name that under selection.";
  return both ? [[both], `This process has a ${both}, and so have all the processes. ${remedy}`] : undefined;
}

function processOf(table: CardSyntax, shared: Record<string, unknown>, name: string, row: unknown): CardSyntax {
  const within = ["processes", name];
  const fault = rowFault(row, shared);
  if (fault) {
    const problem = { ...problemIn(table, [...within, ...fault[0]], new InputError(fault[1])), card: name };
    return { ...table, name, within, value: undefined, problems: [problem] };
  }
  const own = row as Record<string, unknown>;
  const value = { sample: name, ...shared, ...own };
  const isProduct = [shared.weight, own.weight].every((factor) => ["string", "number"].includes(typeof factor));
  const product = isProduct && { weight: `(${shared.weight}) * (${own.weight})` };
  return { ...table, name, within, value: { ...value, ...product }, problems: [] };
}

/** The cards that a card stands for. A table that is not a mapping is left for the schema to refuse. */
export function withProcesses(card: CardSyntax): CardSyntax[] {
  if (card.kind !== "sample" || !isMapping(card.value?.processes)) return [card];
  const { sample, processes, ...others } = card.value;
  const rows = Object.entries(processes as object);
  const misplaced = OF_ONE_PROCESS.filter((key) => key in others).map((key) =>
    problemIn(card, [key], new InputError(`Each process has its own "${key}". Move this key into the table.`), "key"),
  );
  if (rows.length === 0) {
    misplaced.push(
      problemIn(card, ["processes"], new InputError("List at least one process, as in wz: {file: wz.root}.")),
    );
  }
  if (misplaced.length > 0 && rows.length === 0) return [{ ...card, value: undefined, problems: misplaced }];
  const shared = Object.fromEntries(Object.entries(others).filter(([key]) => !OF_ONE_PROCESS.includes(key)));
  const whole = { sample, keep: shared.keep, processes: Object.fromEntries(rows.map(([name]) => [name, {}])) };
  return [
    ...rows.map(([name, row]) => processOf(card, shared, name, row)),
    { ...card, value: whole, problems: [...card.problems, ...misplaced] },
  ];
}
