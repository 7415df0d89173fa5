import type { Numbers } from "../events/columns.ts";
import { SLICE_ROWS } from "../events/expressions/evaluate.ts";
import type { Generator } from "../events/generators/generator.ts";
import { joinShared } from "../events/select-part.ts";
import { sharedArray } from "../runtime/shared-array.ts";
import type { Work } from "../runtime/work.ts";
import logDensityTask, { type Term } from "./log-density.task.ts";
import type { Recipe } from "./recipe.ts";
import { afterCut, weigh } from "./weighing.ts";

/** Under a cut or a weight, the normalisation is the sample's own sum of weights, so it agrees with the events. */
export async function logDensity(recipe: Recipe, points: readonly Numbers[], run: Work): Promise<Float64Array> {
  const weighing = await weigh(recipe, run);
  const total = afterCut(recipe, weighing).sum;
  const terms = weighing.files.flat().map(({ selection, factor }): Term => {
    const { generator } = selection.dataset.origins[0] as { generator: Generator };
    const { cuts, weight } = selection;
    return { selection: { cuts, weight }, shape: generator.shape, share: (factor * generator.events) / total };
  });
  const out = sharedArray(Float64Array, points[0].length);
  const input = { terms, points: points.map((values) => joinShared([values])), out };
  await run.threads.map(logDensityTask, input, Math.ceil(out.length / SLICE_ROWS));
  return out;
}
