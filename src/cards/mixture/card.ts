import { compileScalar } from "../../events/expressions/scalar.ts";
import { distributionsOf } from "../../ratios/histograms.ts";
import { learnMixture, loadPools, shapesOf } from "../../ratios/learned-mixture.ts";
import {
  type Mixture,
  type ParameterSpace,
  surveyWeights,
  type WeightSurvey,
  weightedMixture,
} from "../../ratios/mixture.ts";
import { OWN_YIELD } from "../../ratios/parameterisation.ts";
import { eventsOf } from "../../ratios/pools.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import type { Sample } from "../../samples/sample.ts";
import { defineCard, type Plan, type PlanContext, type RunContext } from "../card.ts";
import { planTraining } from "../classifier/training.ts";
import { type MixtureResult, mixtureReport } from "./report.ts";
import { type MixtureSettings, mixtureSchema } from "./schema.ts";

async function planMixture(settings: MixtureSettings, context: PlanContext): Promise<Plan<MixtureResult, Mixture>> {
  const samples = Object.keys(settings.components).map((name) => context.input<Sample>(name));
  const expressions = Object.values(settings.components);
  const space = { name: context.name, parameters: Object.keys(settings.free), ranges: Object.values(settings.free) };
  await context.at(["components"], () => requireWithinLimit(samples.length, "components", "components", "Join some."));
  const training = await planTraining(settings, samples, context);
  const survey = await checkWeights(settings, space, samples, context);
  const product = weightedMixture({ ...space, samples, training, pairs: settings.pairs }, expressions, survey);
  return {
    product,
    dependsOn: [samples.map((sample) => sample.shape(training.features)), training.key],
    run: (run) => context.at(["components"], () => describe(product, expressions, run)),
  };
}

/** Records what is wrong with the weights. Those that do not compile are surveyed as constants. */
async function checkWeights(
  { components }: MixtureSettings,
  space: ParameterSpace,
  samples: Sample[],
  context: PlanContext,
): Promise<WeightSurvey> {
  let compiles = true;
  for (const [name, text] of Object.entries(components)) {
    const weight = await context.check(["components", name], () =>
      compileScalar(text, [...space.parameters, OWN_YIELD]),
    );
    compiles &&= weight !== undefined;
  }
  const survey = surveyWeights(
    Object.values(components).map((text) => (compiles ? text : "1")),
    space,
  );
  if (!compiles) return survey;
  for (const name of survey.unused) {
    context.problem(["free", name], `No weight depends on "${name}". Use it in \`components\`, or remove it.`);
  }
  for (const sample of samples.filter((_, at) => survey.usesYield[at])) {
    await context.check(["components", sample.name], () => sample.requireNormalised());
  }
  if (!survey.isEverPositive) {
    context.problem(["components"], "The weights do not sum to a positive number anywhere in `free`. Check both.");
  }
  return survey;
}

async function describe(mixture: Mixture, expressions: string[], run: RunContext): Promise<MixtureResult> {
  const shapes = shapesOf(mixture, await mixture.components(run));
  const { summaries } = await learnMixture(shapes, run);
  const pools = await loadPools(shapes, run);
  const groups = mixture.samples.map(({ name }, component) => ({ name, parts: eventsOf(pools, component) }));
  return {
    components: groups.map(({ name, parts }, at) => ({
      sample: name,
      weight: expressions[at],
      events: parts[0].ids.length,
    })),
    classifiers: summaries,
    distributions: distributionsOf(mixture.training.features, groups),
    warnings: [],
  };
}

/** The mixture that a card names, with a problem recorded unless it has parameters and can be trained. */
export function trainableMixture(name: string, context: PlanContext): Mixture {
  const mixture = context.input<Mixture>(name);
  if (mixture.parameters.length === 0) context.problem(["mixture"], `"${name}" has no parameters. Give it \`free\`.`);
  if (mixture.training.features.length === 0) {
    context.problem(["mixture"], `"${name}" has nothing to learn from. Give it \`features\`.`);
  }
  return mixture;
}

export const mixtureCard = defineCard({
  kind: "mixture",
  summary: "A sum of samples with weights that depend on free parameters, and a calibrated classifier for each pair.",
  example: `mixture: mix
components: {signal: c, top: 0.3 * (1 - c), drell_yan: 0.7 * (1 - c)}
free: {c: [0, 1]}
features: [pt, abs(eta)]`,
  schema: mixtureSchema,
  stage: "training",
  plan: planMixture,
  report: mixtureReport,
});
