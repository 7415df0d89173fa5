import type { Classes } from "../../numerics/ranking.ts";
import { withKey } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import type { Events, Sample } from "../../samples/sample.ts";

/** A sample of a class. `scale` is relative to the class's other samples, and so free of the luminosity. */
export interface Ingredient {
  sample: Sample;
  scale: number;
}

export type Ingredients = Classes<Ingredient[]>;

export const ROLES = ["signal", "background"] as const;

/** Scaling all yields alike changes their ratios in the last digits, which must not count as a new mix. */
const SCALE_DIGITS = 7;

export function ingredientsOf(samples: Sample[]): Ingredient[] {
  if (samples.length === 1) return [{ sample: samples[0], scale: 1 }];
  const largest = Math.max(...samples.map(({ scale }) => Math.abs(scale))) || 1;
  return samples.map((sample) => ({ sample, scale: Number((sample.scale / largest).toPrecision(SCALE_DIGITS)) }));
}

export const samplesOf = (ingredients: Ingredient[]): Sample[] => ingredients.map(({ sample }) => sample);

/** Names the two classes' densities in these features, and not their yields. */
export const shapesKey = (classes: Ingredients, features: string[]): unknown =>
  ROLES.map((role) => classes[role].map(({ sample, scale }) => [sample.shapeKeyFor(features), scale]));

export type LoadedIngredient = Ingredient & Events;

export async function loadClasses(
  classes: Ingredients,
  features: string[],
  work: Work,
): Promise<Classes<LoadedIngredient[]>> {
  const loaded: Classes<LoadedIngredient[]> = { signal: [], background: [] };
  for (const role of ROLES) {
    for (const part of classes[role]) loaded[role].push({ ...part, ...(await part.sample.load(features, work)) });
  }
  return loaded;
}

/** The two classes in some features, as an argument of a stored step. */
export interface ClassShapes {
  load(work: Work): Promise<Classes<LoadedIngredient[]>>;
}

export const classShapes = (classes: Ingredients, features: string[]): ClassShapes =>
  withKey("learning/classes", shapesKey(classes, features), { load: (work) => loadClasses(classes, features, work) });
