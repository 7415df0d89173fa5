import { type CrossFitted, crossFit } from "../../learning/crossfit.ts";
import type { LearningCurve } from "../../learning/learner.ts";
import type { RunContext } from "../card.ts";
import { type Ingredients, loadClasses } from "./classes.ts";
import type { Training } from "./classifier.ts";
import { learningPlot } from "./plots.ts";

/** Trains on the classes, and draws the learning curves as they grow. */
export async function train(
  classes: Ingredients,
  { features, settings }: Training,
  run: RunContext,
): Promise<CrossFitted> {
  if (settings.method !== "score") run.threads.warm();
  const events = await loadClasses(classes, features, run);
  const curves: LearningCurve[] = [];
  const learning = (fold: number, curve: LearningCurve): void => {
    curves[fold] = curve;
    run.preview(() => [learningPlot(curves)]);
  };
  return crossFit(events, settings, { ...run, learning });
}
