import { formatNumber } from "../cards/report.ts";
import { type InspectedColumn, type InspectedTable, inspectFile } from "../events/inspect.ts";
import { tableText } from "../figures/text.ts";
import { memoryCache } from "../runtime/work.ts";
import { type Command, parseCommand, print } from "./command.ts";
import { makeSession } from "./run.ts";

const MOST_LABELS = 5;

function rowOf({
  name,
  type,
  stored,
  list,
  min,
  max,
  missing,
  labels,
  longest,
  unsupported,
}: InspectedColumn): (string | number)[] {
  const notes = [
    unsupported && `cannot be read: ${unsupported}`,
    labels?.length && labels.slice(0, MOST_LABELS).join(", ") + (labels.length > MOST_LABELS ? ", …" : ""),
    list && longest !== undefined && `up to ${longest} an event`,
    missing && `${missing} missing`,
  ];
  return [name, (list ? "list of " : "") + (stored ?? type), min ?? "", max ?? "", notes.filter(Boolean).join("; ")];
}

function describe(file: string, { tree, events, columns, crossSection }: InspectedTable): string {
  const rate =
    crossSection?.kind === "known" ? `${formatNumber(crossSection.fb, 6)} fb` : `unknown (${crossSection?.why})`;
  const heading = `${tree ?? file}: ${formatNumber(events)} events${crossSection ? `, cross-section ${rate}` : ""}`;
  return `${heading}\n${tableText({ columns: ["Column", "Type", "Min", "Max", ""], rows: columns.map(rowOf) })}`;
}

export const inspect: Command = async (args) => {
  const { values, file } = parseCommand(args, {
    tree: { type: "string" },
    threads: { type: "string" },
    json: { type: "boolean" },
  });
  const inspection = await inspectFile(file, values, {
    seed: 0,
    threads: makeSession(values).threads,
    cache: memoryCache(),
    progress() {},
  });
  print(
    values.json ? JSON.stringify(inspection) : inspection.tables.map((table) => describe(file, table)).join("\n\n"),
  );
  return 0;
};
