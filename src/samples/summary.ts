import { addColumnTotals, type ColumnTotals, NO_VALUES } from "../events/totals.ts";
import { sum } from "../numerics/vectors.ts";
import type { Work } from "../runtime/work.ts";
import { sharedColumnsOf } from "./build.ts";
import { crossSectionFbOf } from "./cross-section.ts";
import type { Dataset } from "./dataset.ts";
import type { Recipe } from "./recipe.ts";
import type { ColumnSummary, Count, SampleResult } from "./result.ts";
import { disagreementOf } from "./runs.ts";
import { generatorWeightsIn } from "./selection.ts";
import { summarisedColumns } from "./selection-reader.ts";
import { afterCut, stepOf, type WeighedFile, type Weighing, weigh } from "./weighing.ts";

const MOST_OTHER_COLUMNS = 40;

/** The columns that every selection summarises. */
function summariesOf({ selections }: Recipe, { files }: Weighing): Record<string, ColumnSummary> {
  const names = selections.map((selection) => summarisedColumns(selection).map(([name]) => name));
  const shared = names[0].filter((name) => names.every((own) => own.includes(name)));
  const totalsOf = (name: string): ColumnTotals =>
    files
      .flatMap((own, index) => own.map((file) => file.columns[names[index].indexOf(name)]))
      .reduce(addColumnTotals, NO_VALUES);
  return Object.fromEntries(
    shared.map((name) => {
      const { count, missing, sum, min, max } = totalsOf(name);
      const range = count > 0 ? { min, max } : { min: Number.NaN, max: Number.NaN };
      return [name, { sum, ...range, mean: sum / count, missing }];
    }),
  );
}

/** Files with the same contents, unless they hold no events. */
function copyIn({ origins }: Dataset, files: WeighedFile[]): string | undefined {
  const filled = files.map(({ file }) => origins[file]);
  const firstWith = new Map(filled.toReversed().map((file) => [file.key, file]));
  const copy = filled.find((file) => firstWith.get(file.key) !== file);
  return copy && `${copy.shown} is a copy of ${firstWith.get(copy.key)?.shown}, so its events are repeated.`;
}

/** A scale factor given as an LHE file's `weight` is divided by the nominal weights, whose unit is arbitrary. */
function bareFactorIn(
  { selections: [{ weight }], steps, normalisation }: Recipe,
  dataset: Dataset,
): string | undefined {
  const { nominalWeight } = dataset;
  if (!(nominalWeight && weight) || normalisation.divisor === "after") return undefined;
  if (generatorWeightsIn(weight, dataset).length > 0) return undefined;
  return `The weight replaces the file's own. To multiply that, write ${nominalWeight} * (${steps.weight}).`;
}

function doubtIn({ origins }: Dataset): string | undefined {
  const [first, ...others] = origins.filter(({ doubt }) => doubt);
  const more = others.length > 0 ? ` The same holds for ${others.length} more of the sample's files.` : "";
  return first && `${first.shown} ${first.doubt}${more}`;
}

function warningsOf(recipe: Recipe, weighing: Weighing): string[] {
  const { origin } = recipe;
  const { events, sum: total } = afterCut(recipe, weighing);
  const [files] = weighing.files;
  const dataset = Array.isArray(origin) ? undefined : origin;
  return [
    weighing.ambiguity ?? (dataset && disagreementOf(dataset, files)),
    events > 0 && total <= 0 ? "The weights sum to zero or less." : undefined,
    dataset && copyIn(dataset, files),
    dataset && doubtIn(dataset),
    dataset && bareFactorIn(recipe, dataset),
  ].filter((warning) => warning !== undefined);
}

export async function summarise(recipe: Recipe, run: Work): Promise<SampleResult> {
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
  const parts = (Array.isArray(origin) ? origin : []).map(({ name, selections }, index, all) => {
    const start = sum(all.slice(0, index).map((part) => part.selections.length));
    return { name, ...countOf(afterCut(recipe, { files: weighing.files.slice(start, start + selections.length) })) };
  });
  const columns = summariesOf(recipe, weighing);
  const others = sharedColumnsOf(recipe).flatMap(({ name }) => (Object.hasOwn(columns, name) ? [] : name));
  return {
    ...countOf(last),
    effective_events: (last.sum / last.error) ** 2 || 0,
    cross_section_fb: await crossSectionFbOf(recipe, run),
    cutflow,
    parts,
    columns,
    other_columns: { names: others.slice(0, MOST_OTHER_COLUMNS), count: others.length },
    warnings: warningsOf(recipe, weighing),
  };
}
