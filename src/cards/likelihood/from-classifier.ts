import { sum } from "../../numerics/vectors.ts";
import { keyOf } from "../../runtime/hash.ts";
import type { Sample } from "../../samples/sample.ts";
import { rescaled } from "../../statistics/densities/region.ts";
import type { PlanContext, RunContext } from "../card.ts";
import type { Classifier } from "../classifier/product.ts";
import { checkLayout, type Layout, layOut, layoutKey, simulatedViews } from "./layout.ts";
import type { Likelihood } from "./product.ts";
import type { LikelihoodSettings } from "./schema.ts";
import { planSystematics, type Systematic, withFlatSystematics } from "./systematics.ts";
import { inTurn, viewKey } from "./views.ts";

interface Planned {
  settings: LikelihoodSettings;
  layout: Layout;
  systematics: Systematic[];
  context: PlanContext;
}

async function crossSectionOf(samples: Sample[], run: RunContext): Promise<number | undefined> {
  const each = await inTurn(samples, (sample) => sample.crossSectionFb(run));
  return each.every((fb) => fb !== undefined) ? sum(each) : undefined;
}

function likelihoodOf(classifier: Classifier, planned: Planned): Likelihood {
  const { settings, layout, systematics, context } = planned;
  const { density = "adaptive", cut } = settings;
  const { name } = context;
  const { reseeded } = classifier;
  const views = layout.background.map(({ nominal }) => nominal).concat(layout.observed ?? []);
  return {
    parts: [{ name, eventsKey: keyOf(classifier.background.map((sample) => sample.name).sort(), cut), views }],
    observed: layout.observed !== undefined,
    crossSectionFb: (run) => crossSectionOf(classifier.signal, run),
    async regions(run) {
      for (const { view } of simulatedViews(layout)) await view.sample.expectedYield(run);
      const shapes = await run.stored(
        ["templates", name, classifier.modelKey, density, layoutKey(layout)],
        async () => {
          const { templatesOf } = await import("./templates.ts");
          return context.at(["classifier"], () => templatesOf({ classifier, layout, density }, context, run));
        },
      );
      const region = withFlatSystematics(rescaled(shapes, layout.units), systematics);
      return [{ ...region, profiled: settings.profile_simulation }];
    },
    async baselines(mu, run) {
      const [signal, background] = [layout.signal, layout.background].map((all) => all.map(({ nominal }) => nominal));
      const key = ["baselines", classifier.modelKey, signal.map(viewKey), background.map(viewKey)];
      const shapes = await run.stored(key, async () => {
        const { baselineShapes } = await import("./baseline-shapes.ts");
        return baselineShapes(classifier, { signal, background }, run);
      });
      const { baselinesAt } = await import("../../statistics/baselines/baselines.ts");
      return baselinesAt(shapes, { ...layout.units, signal: mu * layout.units.signal });
    },
    reseeded: reseeded && ((replica) => likelihoodOf(reseeded.call(classifier, replica), planned)),
  };
}

export async function fromClassifier(
  name: string,
  settings: LikelihoodSettings,
  context: PlanContext,
): Promise<Likelihood> {
  const classifier = context.input<Classifier>(name);
  const [signal, background] = [classifier.signal, classifier.background].map((all) => all.map((one) => one.name));
  const systematics = await planSystematics(settings, { signal, background }, context);
  const layout = layOut(classifier, settings, systematics, context);
  await checkLayout(layout, classifier, context);
  return likelihoodOf(classifier, { settings, layout, systematics, context });
}
