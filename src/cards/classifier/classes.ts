import type { Classes } from "../../numerics/ranking.ts";
import type { Events, Sample } from "../../samples/sample.ts";
import type { PlanContext, RunContext } from "../card.ts";

/** A sample of a class. `scale` is relative to the class's other samples, and so free of the luminosity. */
export interface Ingredient {
  sample: Sample;
  scale: number;
}

export type Ingredients = Classes<Ingredient[]>;

export const ROLES = ["signal", "background"] as const;

/** Scaling all yields alike changes their ratios in the last digits, which must not count as a new mix. */
const SCALE_DIGITS = 7;

function ingredientsOf(samples: Sample[]): Ingredient[] {
  if (samples.length === 1) return [{ sample: samples[0], scale: 1 }];
  const largest = Math.max(...samples.map(({ scale }) => Math.abs(scale))) || 1;
  return samples.map((sample) => ({ sample, scale: Number((sample.scale / largest).toPrecision(SCALE_DIGITS)) }));
}

export async function planClasses(names: Classes<string[]>, context: PlanContext): Promise<Ingredients> {
  const named = new Set<string>();
  for (const role of ROLES) {
    for (const [index, name] of names[role].entries()) {
      if (named.has(name)) context.problem([role, index], `Sample "${name}" is named twice. Remove one of them.`);
      named.add(name);
      // Only their yields can say how several samples mix.
      if (names[role].length > 1) await context.check([role, index], context.input<Sample>(name).requireNormalised);
    }
  }
  const [signal, background] = ROLES.map((role) =>
    ingredientsOf(names[role].map((name) => context.input<Sample>(name))),
  );
  return { signal, background };
}

export const samplesOf = (ingredients: Ingredient[]): Sample[] => ingredients.map(({ sample }) => sample);

/** Names the two classes' densities in these features, and not their yields. */
export const shapesKey = (classes: Ingredients, features: string[]): unknown =>
  ROLES.map((role) => classes[role].map(({ sample, scale }) => [sample.shapeKeyFor(features), scale]));

export type LoadedIngredient = Ingredient & Events;

export async function loadClasses(
  classes: Ingredients,
  features: string[],
  run: RunContext,
): Promise<Classes<LoadedIngredient[]>> {
  const loaded: Classes<LoadedIngredient[]> = { signal: [], background: [] };
  for (const role of ROLES) {
    for (const part of classes[role]) loaded[role].push({ ...part, ...(await part.sample.load(features, run)) });
  }
  return loaded;
}
