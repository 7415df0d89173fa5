import { InputError, nearest } from "../../runtime/errors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import type { ParameterValue, ParameterValues, PlanContext } from "../card.ts";
import type { Range, ScanSettings } from "./schema.ts";
import { tableRows } from "./table.ts";

function valuesOf({ from, to, steps, log, unit }: Range): ParameterValue[] {
  return Array.from({ length: steps }, (_, step) => {
    const share = step / (steps - 1);
    const exact = log ? from * (to / from) ** share : from * (1 - share) + to * share;
    // Rounded, so that a value can be part of a file's name.
    const value = Math.abs(exact) < 1e-14 * Math.abs(to - from) && !log ? 0 : Number(exact.toPrecision(12));
    return unit ? `${value} ${unit}` : value;
  });
}

/** Such as "Mass [GeV]", "mass (GeV)" or "mass_GeV" for `mass`. */
const isWithUnit = (column: string, parameter: string): boolean =>
  column.toLowerCase().startsWith(parameter.toLowerCase()) &&
  /^(\s*[[(/]|[\s_]+([kmgt]ev|[afpn]b)$)/i.test(column.slice(parameter.length));

/** Each column of a table of points sets the parameter of its name, in any letter case. */
async function tablePoints(pattern: string, context: PlanContext): Promise<ParameterValues[]> {
  const parameters = Object.keys(context.variations.parameters);
  const parameterOf = (column: string): string | undefined =>
    parameters.find((name) => name === column) ??
    parameters.find((name) => name.toLowerCase() === column.toLowerCase());
  const rows = await tableRows(context, pattern, parameters, (columns) => {
    const used = columns.filter(parameterOf);
    const unset = parameters.filter((name) => !used.some((column) => parameterOf(column) === name));
    // Other columns are the user's notes, unless one looks like a slip that would leave a parameter fixed.
    for (const column of columns.filter((name) => !parameterOf(name))) {
      const meant =
        unset.find((name) => isWithUnit(column, name)) ?? (column.length > 2 ? nearest(column, unset) : undefined);
      if (meant) throw new InputError(`The column "${column}" sets no parameter. Rename it "${meant}", or remove it.`);
    }
    const twice = used.find((column, index) =>
      used.slice(0, index).some((other) => parameterOf(other) === parameterOf(column)),
    );
    if (twice) throw new InputError(`Two columns of ${pattern} set "${parameterOf(twice)}". Keep one.`);
    if (used.length > 0) return used;
    throw new InputError(`No column of ${pattern} (${columns.join(", ")}) is named after a parameter. Rename them.`);
  });
  return rows.map((row) => Object.fromEntries(row.map(([column, value]) => [parameterOf(column), value])));
}

/** The parameter sets of a scan, in order: the last parameter of `over` changes fastest. */
export async function pointsOf({ over = {}, points }: ScanSettings, context: PlanContext): Promise<ParameterValues[]> {
  const { requireParameter } = context.variations;
  const given =
    typeof points === "string" ? await context.at(["points"], () => tablePoints(points, context)) : (points ?? [{}]);
  const grids = Object.entries(over).map(([name, values]) => ({
    name,
    values: Array.isArray(values) ? values : valuesOf(values),
  }));
  for (const name of new Set(given.flatMap(Object.keys))) {
    await context.check(["points", given.findIndex((point) => name in point), name], () => requireParameter(name));
    if (Object.hasOwn(over, name)) context.problem(["over", name], `"${name}" is set by points already. Keep one.`);
  }
  for (const { name } of grids) await context.check(["over", name], () => requireParameter(name));
  const count = grids.reduce((product, { values }) => product * values.length, given.length);
  await context.at(["over"], () =>
    requireWithinLimit(count, "scanPoints", "points", "Use fewer values, or several scans."),
  );
  return grids.reduce<ParameterValues[]>(
    (sets, { name, values }) => sets.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))),
    given,
  );
}
