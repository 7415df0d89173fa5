import { dot, sum } from "../../numerics/vectors.ts";
import { decompose, sharesOf } from "../../ratios/decomposition.ts";
import { type EventSet, type Pool, poolsOf, type WeightedEvents } from "../../ratios/pools.ts";
import { type Shares, type Sketch, sketchOf } from "../../ratios/shares.ts";
import type { ClassifierSummary } from "../../ratios/summary.ts";
import { InputError } from "../../runtime/errors.ts";
import type { Sample } from "../../samples/sample.ts";
import type { RunContext } from "../card.ts";
import { exactShares } from "./exact.ts";
import type { Mixture, Recipe } from "./product.ts";

/** Up to this many components, `pairs: auto` trains every pair. */
const MOST_PAIRED = 6;

/** A mixture's events, and what has been learned from them. */
export interface Model {
  /** Changes with the samples' shapes and the training, and not with the weights, parameters or luminosity. */
  key: unknown[];
  recipe: Recipe;
  pools: Pool[];
  /** Of each pool's events. */
  shares: Shares[];
  sketch: Sketch;
  summaries: ClassifierSummary[];
  /** Scores other events as the simulation's were scored. */
  sharesOf(events: EventSet): Promise<Shares>;
}

export async function loadAll(
  samples: readonly Sample[],
  features: string[],
  run: RunContext,
): Promise<WeightedEvents[]> {
  const loaded: WeightedEvents[] = [];
  for (const sample of samples) loaded.push(await sample.load(features, run));
  return loaded;
}

export async function loadPools(
  samples: Sample[],
  features: string[],
  recipe: Recipe,
  run: RunContext,
): Promise<Pool[]> {
  const loaded = await loadAll(samples, features, run);
  const totals = loaded.map(({ weights }) => sum(weights));
  const empty = recipe.names.find((_, component) => !(dot(recipe.factors[component], totals) > 0));
  if (empty !== undefined) {
    throw new InputError(
      `The weights of "${empty}" do not sum to a positive number, so it has no density. Check them.`,
    );
  }
  return poolsOf(loaded, recipe.factors);
}

/** Names the samples' densities in the features, and how they are learned. */
export const trainingKeyOf = ({ samples, training }: Mixture): unknown[] => [
  samples.map((sample) => sample.shapeKeyFor(training.features)),
  training.key,
];

/** Trains the classifiers, unless they are stored. */
export async function modelOf(mixture: Mixture, run: RunContext): Promise<Model> {
  const { samples, training, pairs } = mixture;
  const recipe = await mixture.recipe(run);
  const { names, factors } = recipe;
  const pairing = pairs === "all" || (pairs === "auto" && names.length <= MOST_PAIRED) ? "all" : "reference";
  // Only a component's shape matters, and a change of luminosity must not show even in the last digit.
  const shapes = factors.map((row) => row.map((factor) => Math.round((1e9 * factor) / Math.max(...row.map(Math.abs)))));
  const key = [trainingKeyOf(mixture), names, shapes, pairing];
  const pools = await loadPools(samples, training.features, recipe, run);
  const { settings } = training;
  if (!settings) {
    const score = ({ values }: EventSet): Promise<Shares> => exactShares(mixture, recipe, values, run);
    const shares = await Promise.all(pools.map(score));
    return {
      key,
      recipe,
      pools,
      shares,
      sketch: await sketchOf(pools, names.length, score),
      summaries: [],
      sharesOf: score,
    };
  }
  const { decomposition, ...learned } = await run.stored(["decomposition", ...key], async () => {
    const trained = await decompose(pools, names, { ...settings, pairing }, run);
    const sketch = await sketchOf(pools, names.length, (events, shift) =>
      sharesOf(trained.decomposition, events, shift, run),
    );
    return { ...trained, sketch };
  });
  return { key, recipe, pools, ...learned, sharesOf: (events) => sharesOf(decomposition, events, 0, run) };
}
