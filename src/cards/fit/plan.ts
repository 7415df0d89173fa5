import { sum } from "../../numerics/vectors.ts";
import type { Held } from "../../ratios/fitting/fitter.ts";
import { sumByCell } from "../../ratios/fitting/templates.ts";
import { InputError } from "../../runtime/errors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import type { Sample } from "../../samples/sample.ts";
import type { Plan, PlanContext, RunContext } from "../card.ts";
import { namedValues, trainableMixture, wholePoint } from "../mixture/points.ts";
import type { Mixture } from "../mixture/product.ts";
import { formatNumber } from "../report.ts";
import { binningOf, locate } from "./binning.ts";
import { fitExperiments } from "./ensemble.ts";
import type { FitResult } from "./result.ts";
import type { FitSettings } from "./schema.ts";
import { fitCounts, type Setup } from "./single.ts";

export async function planFit(settings: FitSettings, context: PlanContext): Promise<Plan<FitResult, undefined>> {
  const mixture = trainableMixture(settings.mixture, context);
  const rate = settings.rate ?? mixture.hasRate;
  const test = settings.test && namedValues(mixture, "test", settings.test, context);
  if (test?.length === 0) context.problem(["test"], "Give the value of at least one free parameter to test.");
  checkWithinRanges(mixture, "test", test ?? [], context);

  async function setUp(run: RunContext): Promise<Setup> {
    const binning = await context.at(["mixture"], () => binningOf(mixture, run));
    const model = { rule: binning.recipe.rule, ranges: mixture.ranges, exposure: rate ? 1 : undefined };
    return { parameters: mixture.parameters, binning, model, test };
  }

  if (settings.observed !== undefined) {
    const observed = context.input<Sample>(settings.observed);
    for (const key of (["truth", "events", "experiments"] as const).filter((own) => settings[own] !== undefined)) {
      context.problem([key], `\`${key}\` is for pseudo-experiments. Remove it, or remove \`observed\`.`);
    }
    for (const feature of mixture.training.features)
      await context.check(["observed"], () => observed.checkExpression(feature));
    return {
      product: undefined,
      run: (run) => context.at(["observed"], async () => fitObserved(mixture, await setUp(run), observed, run)),
    };
  }
  if (!settings.truth) throw new InputError("Give `observed` data to fit, or the `truth` of pseudo-experiments.");
  const design = {
    truth: wholePoint(mixture, "truth", settings.truth, context),
    events: settings.events,
    count: settings.experiments ?? 1,
  };
  checkWithinRanges(mixture, "truth", [...design.truth.entries()], context);
  await context.check(["experiments"], () =>
    requireWithinLimit(design.count, "experiments", "experiments", "Ask for fewer."),
  );
  if (design.events === undefined && !rate && !mixture.hasRate) {
    context.problem([], `"${mixture.name}" predicts no total, so give the \`events\` in each experiment.`);
  }
  return {
    product: undefined,
    run: (run) => context.at(["truth"], async () => fitExperiments(mixture, await setUp(run), design, run)),
  };
}

function checkWithinRanges(
  { name, parameters, ranges }: Mixture,
  key: string,
  values: Held,
  context: PlanContext,
): void {
  for (const [parameter, value] of values) {
    const [low, high] = ranges[parameter];
    if (!(value < low || value > high)) continue;
    context.problem(
      [key, parameters[parameter]],
      `${value} is outside the range [${low}, ${high}]. Widen \`free\` in "${name}".`,
    );
  }
}

async function fitObserved(mixture: Mixture, setup: Setup, observed: Sample, run: RunContext): Promise<FitResult> {
  const { binning } = setup;
  const events = await observed.load(mixture.training.features, run);
  const cells = await locate(binning, events);
  const counts = sumByCell(cells, binning.cells.count, events.weights).map((count) => count * observed.scale);
  if (!(sum(counts) > 0))
    throw new InputError(`The weights of "${observed.name}" do not sum to a positive number. Check them.`);
  run.progress({ stage: "Fitting" });
  const result = fitCounts(setup, binning.templates, counts);
  requireRateReached(result);
  return result;
}

/** A total that is far off means a wrong normalisation, and then the best fit means nothing. */
function requireRateReached({ events, comparison }: FitResult): void {
  const expected = sum(comparison.expected);
  const isFar = Math.abs(events - expected) > 10 * Math.sqrt(Math.max(events, expected));
  if (!isFar || (events < 2 * expected && expected < 2 * events)) return;
  throw new InputError(
    `The data hold ${formatNumber(events)} events, but the best fit expects ${formatNumber(expected)}. ` +
      "Check the yields and the ranges in `free`. A mixture's weight multiplies a normalised density, so write a " +
      "signal strength as `mu * yield`. To fit the shapes alone, add `rate: false`.",
  );
}
