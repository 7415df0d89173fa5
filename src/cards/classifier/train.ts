import { type CrossFitted, crossFit } from "../../learning/crossfit.ts";
import type { LearningCurve } from "../../learning/learner.ts";
import { reclaimSharedArrays } from "../../learning/reclaim.task.ts";
import { countEvents } from "../../learning/training-set.ts";
import type { RunContext } from "../card.ts";
import { type Ingredients, loadClasses } from "./classes.ts";
import type { Training } from "./classifier.ts";
import { learningPlot } from "./plots.ts";

/** From this size, what reading and training leave behind is worth the few milliseconds that it takes to free. */
const MANY_VALUES = 20_000_000;

/** Trains on the classes, and draws the learning curves as they grow. */
export async function train(
  classes: Ingredients,
  { features, settings }: Training,
  run: RunContext,
): Promise<CrossFitted> {
  if (settings.method !== "score") run.threads.warm(settings.method === "trees" ? "team" : "map");
  const events = await loadClasses(classes, features, run);
  const curves: LearningCurve[] = [];
  const learning = (fold: number, curve: LearningCurve): void => {
    curves[fold] = curve;
    run.preview(() => [learningPlot(curves)]);
  };
  const isLarge = countEvents([...events.signal, ...events.background]) * features.length > MANY_VALUES;
  if (isLarge) await reclaimSharedArrays(run.threads);
  const fitted = await crossFit(events, settings, { ...run, learning });
  if (isLarge) await reclaimSharedArrays(run.threads);
  return fitted;
}
