import { sum } from "../numerics/vectors.ts";
import type { Work } from "../runtime/work.ts";
import type { Recipe } from "./recipe.ts";
import { stepOf, weigh } from "./weighing.ts";

/** Parts that share events, as two selections from one file do, have no sum. */
async function sumOverParts({ selections, steps }: Recipe, parts: Recipe[], run: Work): Promise<number> {
  const areDistinct = new Set(selections.map(({ dataset }) => dataset.key)).size === selections.length;
  if (steps.weight !== undefined || !areDistinct) return Number.NaN;
  const each: number[] = [];
  for (const part of parts) each.push((await crossSectionFbOf(part, run)) ?? Number.NaN);
  return sum(each);
}

/** NaN where there is none. */
async function beforeKFactor(recipe: Recipe, run: Work): Promise<number> {
  const { origin, normalisation } = recipe;
  const { statedFb, divisor } = normalisation;
  if (divisor === "after") return Number.NaN;
  if (Array.isArray(origin)) return statedFb ?? sumOverParts(recipe, origin, run);
  if (!origin.nominalWeight) return statedFb ?? Number.NaN;
  const weighing = await weigh(recipe, run);
  if (weighing.ambiguity) return Number.NaN;
  const { sum: total } = stepOf(recipe, weighing, 0);
  if (statedFb === undefined) return total;
  return recipe.steps.weight === undefined ? statedFb : statedFb * total;
}

/** Before any cut, with the K-factor and with any reweighting of a generator's events. */
export async function crossSectionFbOf(recipe: Recipe, run: Work): Promise<number | undefined> {
  const fb = (await beforeKFactor(recipe, run)) * (recipe.normalisation.kFactor ?? 1);
  return Number.isFinite(fb) ? fb : undefined;
}
