import { parse } from "yaml";
import { tableLayout } from "../cards/fields.ts";
import { formatNumber } from "../cards/report.ts";
import { shortened } from "../events/column-overview.ts";
import type { StatedLayout } from "../events/formats/format.ts";
import { type InspectedColumn, type InspectedTable, inspectFile } from "../events/inspect.ts";
import { tableText } from "../figures/text.ts";
import { InputError } from "../runtime/errors.ts";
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
  return [
    shortened(name),
    (list ? "list of " : "") + (stored ?? type),
    min ?? "",
    max ?? "",
    notes.filter(Boolean).join("; "),
  ];
}

function describe(file: string, { tree, events, columns, crossSection, warnings }: InspectedTable): string {
  const rate =
    crossSection?.kind === "known" ? `${formatNumber(crossSection.fb, 6)} fb` : `unknown (${crossSection?.why})`;
  const heading = `${tree ?? file}: ${formatNumber(events)} events${crossSection ? `, cross-section ${rate}` : ""}`;
  const table = tableText({ columns: ["Column", "Type", "Min", "Max", ""], rows: columns.map(rowOf) });
  return [heading, table, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n");
}

function statedLayout(text: string): StatedLayout {
  try {
    return tableLayout().parse(parse(text));
  } catch {
    const keys = Object.keys(tableLayout().shape).join(", ");
    throw new InputError(`--layout cannot be "${text}". Write it as in a card, such as "{header: 2}", with ${keys}.`);
  }
}

export const inspect: Command = async (args) => {
  const { values, file } = parseCommand(args, {
    tree: { type: "string" },
    layout: { type: "string" },
    threads: { type: "string" },
    json: { type: "boolean" },
  });
  const options = { tree: values.tree, layout: values.layout === undefined ? undefined : statedLayout(values.layout) };
  const inspection = await inspectFile(file, options, {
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
