import { compileScalar } from "../../events/expressions/scalar.ts";
import { sum } from "../../numerics/vectors.ts";
import { eventsOf } from "../../ratios/pools.ts";
import { along, type Range, spreadPoints } from "../../ratios/region.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import type { Sample } from "../../samples/sample.ts";
import type { Plan, PlanContext, RunContext } from "../card.ts";
import { planTraining } from "../classifier/training.ts";
import { distributionsOf } from "./distributions.ts";
import { modelOf, trainingKeyOf } from "./model.ts";
import type { Mixture, Recipe } from "./product.ts";
import type { MixtureResult } from "./report.ts";
import type { MixtureSettings } from "./schema.ts";

/** In a component's weight, the expected events of its own sample. */
const OWN_YIELD = "yield";

type Weight = (variables: number[]) => number;

export async function planMixture(
  settings: MixtureSettings,
  context: PlanContext,
): Promise<Plan<MixtureResult, Mixture>> {
  const samples = Object.keys(settings.components).map((name) => context.input<Sample>(name));
  const expressions = Object.values(settings.components);
  const [parameters, ranges] = [Object.keys(settings.free), Object.values(settings.free)];
  await context.at(["components"], () => requireWithinLimit(samples.length, "components", "components", "Join some."));
  const training = await planTraining(settings, samples, context);
  const names = [...parameters, OWN_YIELD];
  const { usesYield, hasFixedTotal } = await checkWeights(settings, samples, context);

  async function recipe(run: RunContext): Promise<Recipe> {
    const yields: number[] = [];
    for (const [at, sample] of samples.entries()) yields.push(usesYield[at] ? await sample.expectedYield(run) : 1);
    return {
      names: samples.map(({ name }) => name),
      factors: samples.map((_, own) => samples.map((_, other) => Number(other === own))),
      rule: { kind: "expressions", expressions, names, yields },
    };
  }
  const hasRate = !hasFixedTotal && (usesYield.includes(true) || samples.every(({ normalised }) => normalised));
  const product = { name: context.name, parameters, ranges, samples, training, pairs: settings.pairs, hasRate, recipe };
  return {
    product,
    dependsOn: trainingKeyOf(product),
    run: (run) => context.at(["components"], () => describe(product, expressions, run)),
  };
}

/** Tries the weights over the fit region, with made-up yields, and records what is wrong with them. */
async function checkWeights(
  { components, free }: MixtureSettings,
  samples: Sample[],
  context: PlanContext,
): Promise<{ usesYield: boolean[]; hasFixedTotal: boolean }> {
  const ranges = Object.values(free);
  const weights: Weight[] = [];
  for (const [name, text] of Object.entries(components)) {
    const weight = await context.check(["components", name], () =>
      compileScalar(text, [...Object.keys(free), OWN_YIELD]),
    );
    if (weight) weights.push(weight);
  }
  if (weights.length < samples.length) return { usesYield: [], hasFixedTotal: true };
  const trials = spreadPoints([...ranges, [1, 2]], 50);
  const dependsOn = (weight: Weight, variable: number, range: Range): boolean =>
    trials.some((trial) => !Object.is(weight(trial), weight(trial.with(variable, along(range, 0.37)))));
  for (const [parameter, name] of Object.keys(free).entries()) {
    if (weights.some((weight) => dependsOn(weight, parameter, ranges[parameter]))) continue;
    context.problem(["free", name], `No weight depends on "${name}". Use it in \`components\`, or remove it.`);
  }
  const usesYield = weights.map((weight) => dependsOn(weight, ranges.length, [1, 2]));
  for (const sample of samples.filter((_, at) => usesYield[at])) {
    await context.check(["components", sample.name], () => sample.requireNormalised());
  }
  const totals = trials.map((trial) => sum(weights.map((weight) => weight(trial)))).filter(Number.isFinite);
  if (!totals.some((total) => total > 0)) {
    context.problem(["components"], "The weights do not sum to a positive number anywhere in `free`. Check both.");
  }
  // Shares written to a few digits, such as thirds, sum to 1 only roughly.
  return {
    usesYield,
    hasFixedTotal: Math.max(...totals) - Math.min(...totals) <= 0.02 * Math.min(1, ...totals) + 1e-9 * totals[0],
  };
}

async function describe(mixture: Mixture, expressions: string[], run: RunContext): Promise<MixtureResult> {
  const { summaries, pools } = await modelOf(mixture, run);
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
