import { learnMixture, shapesOf } from "../../ratios/learned-mixture.ts";
import type { Mixture } from "../../ratios/mixture.ts";
import { describeMorphing, type MorphingResult } from "../../ratios/morphing/description.ts";
import { morphingMixture } from "../../ratios/morphing/solve.ts";
import type { Sample } from "../../samples/sample.ts";
import { defineCard, type Plan, type PlanContext } from "../card.ts";
import { planTraining } from "../classifier/training.ts";
import { designOf } from "./design.ts";
import { morphingReport } from "./report.ts";
import { type MorphingSettings, morphingSchema } from "./schema.ts";

async function planMorphing(settings: MorphingSettings, context: PlanContext): Promise<Plan<MorphingResult, Mixture>> {
  const [basis, background] = [Object.keys(settings.basis), settings.background ?? []].map((names) =>
    names.map((name) => context.input<Sample>(name)),
  );
  for (const sample of basis) await context.check(["basis", sample.name], () => sample.requireNormalised());
  for (const sample of background) await context.check(["background"], () => sample.requireNormalised());
  const samples = [...basis, ...background];
  const repeated = samples.find(({ name }, at) => samples.findIndex((other) => other.name === name) !== at);
  if (repeated) context.problem(["background"], `"${repeated.name}" is used twice. Name each sample once.`);
  const isTrainable = settings.features !== undefined || samples.every((sample) => sample.defaultFeatures);
  const training = isTrainable ? await planTraining(settings, samples, context) : { features: [], key: [] };
  const given = { design: await designOf(settings, context), basis, background, features: training.features };
  const product = morphingMixture(given, { name: context.name, training, pairs: settings.pairs });
  return {
    product,
    async run(run) {
      const result = await context.at(["basis"], () => describeMorphing(given, run));
      if (product.parameters.length === 0 || !isTrainable) return result;
      const components = await context.at(["free"], () => product.components(run));
      const { summaries } = await context.at(["basis"], () => learnMixture(shapesOf(product, components), run));
      return { ...result, classifiers: summaries };
    },
  };
}

export const morphingCard = defineCard({
  kind: "morphing",
  summary: "A mixture whose weights follow from couplings: the yield and distributions anywhere, from a few samples.",
  example: `morphing: eft
couplings: {polynomial: [c], order: 2}
basis: {sm: {c: 0}, plus: {c: 1}, minus: {c: -1}}
free: {c: [-3, 3]}
features: [pt, abs(eta)]`,
  schema: morphingSchema,
  stage: "training",
  plan: planMorphing,
  report: morphingReport,
});
