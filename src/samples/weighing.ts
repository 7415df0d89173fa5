import { sum } from "../numerics/vectors.ts";
import { InputError } from "../runtime/errors.ts";
import type { Work } from "../runtime/work.ts";
import type { Dataset } from "./dataset.ts";
import type { Recipe } from "./recipe.ts";
import { ambiguityOf, runFactors } from "./runs.ts";
import type { Selection } from "./selection.ts";
import { type FileTotals, SelectionReader } from "./selection-reader.ts";

export interface WeighedFile extends FileTotals {
  selection: Selection;
  /** From the selection's weight to `Events.weights`. */
  factor: number;
}

/** The part of a normalisation that needs the events. */
export interface Weighing {
  /** For each selection. */
  files: WeighedFile[][];
  /** Why the files do not settle the yield, and what to do. */
  ambiguity?: string;
}

interface Factors {
  /** For each selection, by the file's place in its dataset. */
  factors: Map<number, number>[];
  ambiguity?: string;
}

/** The sum over all files at one step of the card's own cutflow, where step 0 comes before its first cut. */
export function stepOf(
  recipe: Recipe,
  { files }: Weighing,
  step: number,
): { events: number; sum: number; error: number } {
  const total = { events: 0, sum: 0, variance: 0 };
  for (const { steps, factor } of files.flat()) {
    const tally = steps[steps.length - 1 - recipe.steps.cuts.length + step];
    total.events += tally.events;
    total.sum += factor * tally.sum;
    total.variance += factor ** 2 * tally.sumOfSquares;
  }
  return { events: total.events, sum: total.sum, error: Math.sqrt(total.variance) };
}

export const afterCut = (recipe: Recipe, weighing: Weighing): ReturnType<typeof stepOf> =>
  stepOf(recipe, weighing, recipe.steps.cuts.length);

function generatorFactors({ name }: Recipe, dataset: Dataset, files: FileTotals[]): Factors {
  const ambiguity = ambiguityOf(name, dataset, files);
  const factors = ambiguity ? files.map(() => 1) : runFactors(files);
  return { factors: [new Map(files.map(({ file }, index) => [file, factors[index]]))], ambiguity };
}

async function inheritedFactors(recipe: Recipe, totals: FileTotals[][], run: Work): Promise<Factors> {
  const { origin, normalisation } = recipe;
  if (!Array.isArray(origin)) {
    if (origin.nominalWeight && normalisation.divisor !== "before") return generatorFactors(recipe, origin, totals[0]);
    return { factors: [new Map(totals[0].map(({ file }) => [file, origin.multiplicity]))] };
  }
  const joined: Factors = { factors: [] };
  for (const [index, part] of origin.entries()) {
    const { files, ambiguity } = await weigh(part, run);
    if (ambiguity && origin.length > 1) await part.at(["file"], () => Promise.reject(new InputError(ambiguity)));
    const share = normalisation.shares[index];
    joined.factors.push(...files.map((own) => new Map(own.map(({ file, factor }) => [file, factor * share]))));
    joined.ambiguity = ambiguity;
  }
  return joined;
}

function requireFiniteWeights(recipe: Recipe, { files }: Weighing): void {
  const { origin, normalisation, steps: own } = recipe;
  const needsAll = normalisation.divisor === "before" && (Array.isArray(origin) || !origin.nominalWeight);
  for (const { steps, selection, file } of files.flat()) {
    const { badRow } = steps[steps.length - 1 - (needsAll ? own.cuts.length : 0)];
    if (badRow === undefined) continue;
    const place = `event ${badRow + 1} of ${selection.dataset.origins[file].shown}`;
    const remedy = needsAll
      ? "A cross-section is shared among all events before the cut, so each needs a weight: see fill_missing(x, value)."
      : "Cut such events away, or give them a weight with fill_missing(x, value).";
    throw new InputError(`The weight of ${place} is missing (NaN) or infinite. ${remedy}`);
  }
}

function requireEvents(recipe: Recipe, weighing: Weighing): void {
  const { name, steps } = recipe;
  if (recipe.isData || afterCut(recipe, weighing).events > 0) return;
  const { events } = stepOf(recipe, weighing, 0);
  const last = steps.cuts.find((_, index) => stepOf(recipe, weighing, index + 1).events === 0);
  if (events === 0 || !last) throw new InputError(`Sample "${name}" is empty: its files hold no events. Check them.`);
  const fault = `none of its ${events} events is left after "${last.expression}"`;
  throw new InputError(`Sample "${name}" is empty: ${fault}. Loosen the cut, or check its units.`);
}

/** A sum of weights below this share of their root sum of squares is the rounding of single precision. */
const ROUNDING = 1e-6;

function divisorOf(recipe: Recipe, weighing: Weighing): number {
  const { origin, normalisation } = recipe;
  const isAfter = normalisation.divisor === "after";
  const own = isAfter ? afterCut(recipe, weighing) : stepOf(recipe, weighing, 0);
  const isNominal = !(isAfter || Array.isArray(origin)) && origin.nominalWeight;
  const divisor = isNominal ? sum(weighing.files[0].map((file) => file.nominal.sum)) : own.sum;
  const rounding = isNominal ? 0 : ROUNDING * own.error;
  if (divisor > rounding) return divisor;
  const fault = `The weights of sample "${recipe.name}" sum to ${divisor < -rounding ? "less than zero" : "zero"}`;
  throw new InputError(`${fault}, so they cannot be scaled to a yield or a cross-section. Check the weight.`);
}

/** Counts a sample's events, checks them, and finds what each file's weights are multiplied by. */
export async function weigh(recipe: Recipe, run: Work): Promise<Weighing> {
  const { selections, origin, normalisation, at } = recipe;
  const datasetKey = Array.isArray(origin) ? "from" : origin.origins[0].kind === "file" ? "file" : "generate";
  const totals: FileTotals[][] = [];
  for (const selection of selections)
    totals.push(await at([datasetKey], () => new SelectionReader(selection, run).totals()));
  const { factors, ambiguity } = await inheritedFactors(recipe, totals, run);
  const weighedOver = (divisor: number): WeighedFile[][] =>
    selections.map((selection, index) =>
      totals[index].map((own) => ({ ...own, selection, factor: (factors[index].get(own.file) as number) / divisor })),
    );
  const weighing = { files: weighedOver(1), ambiguity };
  await at([recipe.steps.cuts.length > 0 ? "cut" : datasetKey], () => requireEvents(recipe, weighing));
  const weightKey = recipe.steps.weight === undefined ? datasetKey : "weight";
  await at([weightKey], () => requireFiniteWeights(recipe, weighing));
  if (normalisation.divisor === "none") return weighing;
  return { files: weighedOver(await at([weightKey], () => divisorOf(recipe, weighing))) };
}
