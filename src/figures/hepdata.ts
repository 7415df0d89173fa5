import { strToU8, zipSync } from "fflate";
import { stringify } from "yaml";
import type { Axis, Layer, Plot } from "../cards/plot.ts";
import type { Outcome } from "../notebook/types.ts";
import { isFiniteNumber, layerPoints, type PlotPoint } from "./points.ts";

interface Variable {
  header: { name: string; units?: string };
  qualifiers?: { name: string; value: string }[];
  values: object[];
}

interface DataTable {
  independent_variables: Variable[];
  dependent_variables: Variable[];
}

const MISSING = { value: "-" };
const LONGEST_NAME = 64;

/** "Mass [GeV]" has the units GeV. */
function headerOf(title: string): Variable["header"] {
  const [, name, units] = /^(.+?) \[([^[\]]+)\]$/.exec(title) ?? [];
  return units ? { name, units } : { name: title || "Value" };
}

function position(axis: Axis, value?: number, low?: number, high?: number): object | undefined {
  if (isFiniteNumber(value)) return { value: axis.categories?.[Math.round(value)] ?? value };
  return isFiniteNumber(low) && isFiniteNumber(high) ? { low, high } : undefined;
}

function measured(value?: number, low?: number, high?: number): object {
  if (!isFiniteNumber(value)) return MISSING;
  const hasError = isFiniteNumber(low) && isFiniteNumber(high) && high > low;
  return hasError ? { value, errors: [{ asymerror: { plus: high - value, minus: low - value } }] } : { value };
}

function tableOf(layer: Layer, x: Axis, y: Axis): DataTable {
  const alongX = (point: PlotPoint): object | undefined => position(x, point.x, point.xLow, point.xHigh);
  const alongY = (point: PlotPoint): object | undefined => position(y, point.y, point.yLow, point.yHigh);
  const points = layerPoints(layer, y.categories !== undefined).filter(y.categories ? alongY : alongX);
  const variable = (title: string, read: (point: PlotPoint) => object | undefined, series?: string): Variable => ({
    header: headerOf(title),
    qualifiers: series ? [{ name: "Series", value: series }] : undefined,
    values: points.map((point) => read(point) ?? MISSING),
  });
  const table = (independent: Variable[], ...dependent: Variable[]): DataTable => ({
    independent_variables: independent,
    dependent_variables: dependent,
  });
  const [xs, ys] = [variable(x.title, alongX), variable(y.title, alongY)];
  if (layer.mark === "cells")
    return table(
      [xs, ys],
      variable(layer.label, ({ z }) => measured(z)),
    );
  if (y.categories)
    return table(
      [ys],
      variable(x.title, (at) => measured(at.x, at.xLow, at.xHigh), layer.label),
    );
  if (layer.mark !== "band")
    return table(
      [xs],
      variable(y.title, (at) => measured(at.y, at.yLow, at.yHigh), layer.label),
    );
  const edge = (side: "yLow" | "yHigh", word: string): Variable =>
    variable(y.title, (at) => measured(at[side]), `${layer.label ?? "Band"}, ${word} edge`);
  return table([xs], edge("yLow", "lower"), edge("yHigh", "upper"));
}

/** The series of a figure, with those at the same positions in one table. Guide lines and fills are left out. */
function tablesOf({ x, y, layers, lower }: Plot): DataTable[] {
  const tables = new Map<string, DataTable>();
  const all = [
    ...layers.map((layer) => ({ layer, y })),
    ...(lower?.layers ?? []).map((layer) => ({ layer, y: lower?.y ?? y })),
  ];
  for (const { layer, y: axis } of all.filter(({ layer }) => layer.mark !== "rule" && layer.mark !== "region")) {
    const table = tableOf(layer, x, axis);
    const key = JSON.stringify(table.independent_variables);
    const known = tables.get(key);
    if (known) known.dependent_variables.push(...table.dependent_variables);
    else if (table.independent_variables[0].values.length > 0) tables.set(key, table);
  }
  return [...tables.values()];
}

function numbersOf({ report }: Outcome): DataTable[] {
  const quantities = report.quantities.filter(({ value }) => isFiniteNumber(value));
  const labels = quantities.map(({ label, unit }) => ({ value: unit ? `${label} [${unit}]` : label }));
  const values = quantities.map(({ value, error }) => (error ? { value, errors: [{ symerror: error }] } : { value }));
  const table = {
    independent_variables: [{ header: { name: "Quantity" }, values: labels }],
    dependent_variables: [{ header: { name: "Value" }, values }],
  };
  return quantities.length > 0 ? [table] : [];
}

/** A HEPData submission as a zip archive: each result's numbers, and the data of each figure. */
export function toHepData(title: string, outcomes: readonly Outcome[]): Uint8Array {
  const entries = outcomes.flatMap((outcome) => [
    ...numbersOf(outcome).map((table) => ({ table, name: outcome.name, description: outcome.report.headline })),
    ...outcome.report.plots.flatMap((plot) =>
      tablesOf(plot).map((table) => ({ table, name: `${outcome.name} ${plot.id}`, description: plot.title })),
    ),
  ]);
  // HEPData reads YAML 1.1, where "1e-7" is text and "no" is a truth value unless they are written with care.
  const yaml = (value: unknown): string =>
    stringify(value, { version: "1.1", aliasDuplicateObjects: false }).replace(/(: -?\d)(e[-+]\d+)$/gm, "$1.0$2");
  const documents = entries.map(({ name, description }, index) => ({
    name: `${index + 1} ${name}`.slice(0, LONGEST_NAME),
    description,
    keywords: [{ name: "phrases", values: ["Machine-learned likelihood"] }],
    data_file: `table-${index + 1}.yaml`,
  }));
  const submission = [{ comment: `${title}. Made with MLL.` }, ...documents]
    .map((document) => `---\n${yaml(document)}`)
    .join("");
  const files = entries.map(({ table }, index) => [documents[index].data_file, strToU8(yaml(table))]);
  return zipSync({ "submission.yaml": strToU8(submission), ...Object.fromEntries(files) });
}
