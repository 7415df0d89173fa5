import { addColumnTotals, type ColumnTotals } from "../../events/totals.ts";
import { sum } from "../../numerics/vectors.ts";
import type { RunContext } from "../card.ts";
import { formatNumber } from "../report.ts";
import type { Recipe } from "./recipe.ts";
import type { ColumnSummary, Count, SampleResult } from "./result.ts";
import { sharedColumnsOf } from "./sample.ts";
import { summarisedColumns } from "./strand-reader.ts";
import { afterCut, stepOf, type Weighing, weigh } from "./weighing.ts";

const MOST_OTHER_COLUMNS = 40;
/** Runs of one process agree better than this. */
const LARGEST_RATIO_OF_RUNS = 1.5;

/** The columns that every strand summarises. */
function summariesOf({ strands }: Recipe, { files }: Weighing): Record<string, ColumnSummary> {
  const names = strands.map((strand) => summarisedColumns(strand).map(([name]) => name));
  const shared = names[0].filter((name) => names.every((own) => own.includes(name)));
  const totalsOf = (name: string): ColumnTotals =>
    files.flatMap((own, index) => own.map((file) => file.columns[names[index].indexOf(name)])).reduce(addColumnTotals);
  return Object.fromEntries(
    shared.map((name) => {
      const { count, missing, sum, min, max } = totalsOf(name);
      const range = count > 0 ? { min, max } : { min: Number.NaN, max: Number.NaN };
      return [name, { sum, ...range, mean: sum / count, missing }];
    }),
  );
}

function warningsOf({ origin, normalisation }: Recipe, weighing: Weighing, total: number): string[] {
  const warnings = weighing.ambiguity ? [weighing.ambiguity] : [];
  if (total <= 0) warnings.push("The weights sum to zero or less.");
  if (Array.isArray(origin)) return warnings;
  const firstWith = new Map(origin.origins.toReversed().map((file) => [file.key, file]));
  const copy = origin.origins.find((file) => firstWith.get(file.key) !== file);
  if (copy) warnings.push(`${copy.shown} is a copy of ${firstWith.get(copy.key)?.shown}, so its events are repeated.`);
  const runs = weighing.files[0].flatMap(({ crossSection }) => (crossSection?.kind === "known" ? crossSection.fb : []));
  const [least, most] = [Math.min(...runs), Math.max(...runs)];
  if (normalisation.divisor === "none" && most > LARGEST_RATIO_OF_RUNS * least) {
    const fault = `The files' cross-sections range from ${formatNumber(least)} to ${formatNumber(most)} fb`;
    const remedy = "If they are different processes, make a sample of each and join them with from.";
    warnings.push(`${fault}, and are averaged as runs of one process. ${remedy}`);
  }
  return warnings;
}

function crossSectionFbOf(recipe: Recipe, weighing: Weighing): number | undefined {
  const { origin, normalisation } = recipe;
  const fromFiles = !Array.isArray(origin) && origin.nominalWeight && normalisation.divisor === "none";
  if (!fromFiles || weighing.ambiguity) return normalisation.crossSectionFb;
  return stepOf(recipe, weighing, 0).sum * (normalisation.kFactor ?? 1);
}

export async function summarise(recipe: Recipe, run: RunContext): Promise<SampleResult> {
  const { origin, steps, normalisation } = recipe;
  const weighing = await weigh(recipe, run);
  const known = normalisation.unit === "events" && !weighing.ambiguity;
  const countOf = ({ events, sum, error }: ReturnType<typeof stepOf>): Count => ({
    events,
    yield: known ? normalisation.scale * sum : null,
    yield_error: known ? normalisation.scale * error : null,
  });
  const [first, last] = [stepOf(recipe, weighing, 0), afterCut(recipe, weighing)];
  const cutflow = ["All events", ...steps.cuts.map((cut) => cut.label)].map((step, index) => {
    const left = stepOf(recipe, weighing, index);
    return { step, ...countOf(left), efficiency: left.sum / first.sum };
  });
  const parts = (Array.isArray(origin) ? origin : []).map(({ name, strands }, index, all) => {
    const start = sum(all.slice(0, index).map((part) => part.strands.length));
    return { name, ...countOf(afterCut(recipe, { files: weighing.files.slice(start, start + strands.length) })) };
  });
  const columns = summariesOf(recipe, weighing);
  const others = sharedColumnsOf(recipe).flatMap(({ name }) => (Object.hasOwn(columns, name) ? [] : name));
  return {
    ...countOf(last),
    effective_events: (last.sum / last.error) ** 2 || 0,
    cross_section_fb: crossSectionFbOf(recipe, weighing),
    cutflow,
    parts,
    columns,
    other_columns: { names: others.slice(0, MOST_OTHER_COLUMNS), count: others.length },
    warnings: warningsOf(recipe, weighing, last.sum),
  };
}
