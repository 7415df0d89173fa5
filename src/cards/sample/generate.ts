import { compileDensity } from "../../events/generators/density.ts";
import { gaussianOf } from "../../events/generators/gaussians.ts";
import type { Shape } from "../../events/generators/generator.ts";
import { InputError } from "../../runtime/errors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import { type Dataset, generatedDataset } from "../../samples/dataset.ts";
import type { PlanContext } from "../card.ts";
import type { GenerateSettings } from "./schema.ts";

async function shapeOf(settings: GenerateSettings, context: PlanContext): Promise<Shape> {
  const { gaussian, mixture, density, range } = settings;
  if ([gaussian, mixture, density].filter((given) => given !== undefined).length !== 1) {
    throw new InputError("Give generate exactly one of gaussian, mixture and density.");
  }
  if (density !== undefined) {
    if (!range || range[0] >= range[1]) throw new InputError("A density needs a range from low to high, as in [0, 5].");
    return {
      kind: "density",
      density: await context.at(["generate", "density"], () => compileDensity(density)),
      range,
    };
  }
  if (range) throw new InputError("Only a density takes a range. To confine a Gaussian, use cut.");
  const components = [];
  for (const [index, component] of (gaussian ? [{ weight: 1, gaussian }] : (mixture ?? [])).entries()) {
    const path = gaussian ? ["generate", "gaussian"] : ["generate", "mixture", index];
    components.push({ ...component, gaussian: await context.at(path, () => gaussianOf(component.gaussian)) });
  }
  if (new Set(components.map((component) => component.gaussian.mean.length)).size > 1) {
    throw new InputError("The Gaussians of a mixture differ in their dimensions. Give them all the same dim.");
  }
  return { kind: "gaussians", components };
}

export function planGenerator(settings: GenerateSettings, context: PlanContext): Promise<Dataset | undefined> {
  return context.check(["generate"], async () => {
    requireWithinLimit(settings.events, "events", "events", "Generate fewer.");
    const shape = await shapeOf(settings, context);
    return generatedDataset({ shape, events: settings.events, seed: context.seed, stream: [context.name] });
  });
}
