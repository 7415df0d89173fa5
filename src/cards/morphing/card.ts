import { learnMixture, shapesOf } from "../../ratios/learned-mixture.ts";
import type { Mixture } from "../../ratios/mixture.ts";
import { describeMorphing, type MorphingResult } from "../../ratios/morphing/description.ts";
import { morphingMixture } from "../../ratios/morphing/solve.ts";
import { termsOf } from "../../ratios/morphing/terms.ts";
import { InputError } from "../../runtime/errors.ts";
import type { Sample } from "../../samples/sample.ts";
import { defineCard, type Plan, type PlanContext } from "../card.ts";
import { planTraining } from "../classifier/training.ts";
import { couplingsOf, designOf } from "./design.ts";
import { morphingReport } from "./report.ts";
import { type PlannedBasis, reweightedBasis } from "./reweighted.ts";
import { type MorphingSettings, morphingSchema } from "./schema.ts";

function givenBasis({ basis, points }: MorphingSettings, context: PlanContext): PlannedBasis {
  if (points)
    context.problem(["points"], "`points` are the weights of a `reweighted` sample. Remove them, or `basis`.");
  const samples = Object.keys(basis ?? {}).map((name) => context.input<Sample>(name));
  return { key: "basis", points: basis ?? {}, samples, warnings: [] };
}

async function planMorphing(settings: MorphingSettings, context: PlanContext): Promise<Plan<MorphingResult, Mixture>> {
  if ((settings.basis === undefined) === (settings.reweighted === undefined)) {
    throw new InputError("Give a morphing exactly one of `basis` and `reweighted`.");
  }
  const terms = await context.at(["couplings"], () => termsOf(couplingsOf(settings)));
  const planned = settings.basis ? givenBasis(settings, context) : await reweightedBasis(settings, terms, context);
  const { key, samples: basis, reweighted } = planned;
  const background = (settings.background ?? []).map((name) => context.input<Sample>(name));
  for (const sample of reweighted ? [] : basis)
    await context.check([key, sample.name], () => sample.requireNormalised());
  for (const sample of background) await context.check(["background"], () => sample.requireNormalised());
  const samples = [...basis, ...background];
  const names = [reweighted?.name, ...samples.map(({ name }) => name)];
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) context.problem(["background"], `"${repeated}" is used twice. Name each sample once.`);
  const isTrainable = settings.features !== undefined || samples.every((sample) => sample.defaultFeatures);
  const training = isTrainable ? await planTraining(settings, samples, context) : { features: [], key: [] };
  const design = await designOf(settings, terms, planned, context);
  const given = {
    design: { ...design, names: basis.map(({ name }) => name) },
    basis,
    background,
    features: training.features,
  };
  const product = morphingMixture(given, { name: context.name, training, pairs: settings.pairs, reweighted });
  return {
    product,
    async run(run) {
      const described = await context.at([key], () => describeMorphing(given, run));
      const result = { ...described, warnings: [...planned.warnings, ...described.warnings] };
      if (product.parameters.length === 0 || !isTrainable) return result;
      const components = await context.at(["free"], () => product.components(run));
      const { summaries } = await context.at([key], () => learnMixture(shapesOf(product, components), run));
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
