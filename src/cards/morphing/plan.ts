import { binCentres, linearEdges } from "../../numerics/histogram.ts";
import { dot } from "../../numerics/vectors.ts";
import { couplingsAt } from "../../ratios/amounts.ts";
import { termName } from "../../ratios/morphing/terms.ts";
import { type Morphing, morph } from "../../ratios/morphing/weights.ts";
import { combinedEvents } from "../../ratios/pools.ts";
import type { Sample } from "../../samples/sample.ts";
import type { Plan, PlanContext, RunContext } from "../card.ts";
import { planTraining } from "../classifier/training.ts";
import { distributionsOf } from "../mixture/distributions.ts";
import { loadAll, modelOf } from "../mixture/model.ts";
import type { Mixture } from "../mixture/product.ts";
import { type Layout, layoutOf } from "./layout.ts";
import type { CancellationMap, MorphingResult } from "./report.ts";
import type { MorphingSettings } from "./schema.ts";
import { type Ingredients, recipeOf, type Solution, solve } from "./solve.ts";

const MAP_CELLS = 48;
/** A yield with a larger relative error than this is too noisy to use. */
const NOISY_YIELD = 0.1;

export async function planMorphing(
  settings: MorphingSettings,
  context: PlanContext,
): Promise<Plan<MorphingResult, Mixture>> {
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
  const layout = await layoutOf(settings, context);
  const ingredients = { layout, basis, background, features: training.features };
  const solved = (run: RunContext): Promise<Solution> => context.at(["basis"], () => solve(ingredients, run));
  const product: Mixture = {
    name: context.name,
    parameters: Object.keys(settings.free),
    ranges: layout.ranges,
    held: new Map(layout.terms.couplings.map((name, coupling) => [name, layout.slice.point[coupling]])),
    samples,
    training,
    pairs: settings.pairs,
    hasRate: true,
    recipe: (run) => context.at(["free"], async () => recipeOf(ingredients, await solved(run))),
  };
  return {
    product,
    async run(run) {
      const result = await describe(ingredients, await solved(run), run);
      if (layout.ranges.length === 0 || !isTrainable) return result;
      const { summaries } = await context.at(["basis"], () => modelOf(product, run));
      return { ...result, classifiers: summaries };
    },
  };
}

async function describe(ingredients: Ingredients, solution: Solution, run: RunContext): Promise<MorphingResult> {
  const { layout, basis, background, features } = ingredients;
  const { terms, names, points, slice } = layout;
  const { morphing, events, sharesEvents, backgroundYield } = solution;
  const { weights, blend, survival } = morph(morphing, slice.point);
  const total = dot(weights, morphing.yields);

  const loaded = [...events, ...(await loadAll(background, features, run))];
  const scales = [...basis, ...background].map(({ scale }) => scale);
  const morphed = combinedEvents(
    loaded,
    scales.map((scale, sample) => scale * (weights[sample] ?? 0)),
  );
  const fixed = combinedEvents(
    loaded,
    scales.map((scale, sample) => (sample < basis.length ? 0 : scale)),
  );
  const error = Math.hypot(...morphed.map((part) => Math.sqrt(dot(part.weights, part.weights))));
  const warnings =
    error > NOISY_YIELD * total
      ? ["At this point the basis samples cancel so far that little but their noise is left. Add samples near it."]
      : [];
  const byCoupling = (point: number[]): Record<string, number> =>
    Object.fromEntries(terms.couplings.map((name, coupling) => [name, point[coupling]]));
  const groups = [
    { name: "Morphed", parts: morphed },
    ...(fixed.length > 0 ? [{ name: "Background", parts: fixed }] : []),
  ];
  return {
    at: byCoupling(slice.point),
    weights: Object.fromEntries(names.map((name, sample) => [name, weights[sample]])),
    yield: total,
    yield_error: error,
    background_yield: backgroundYield,
    survival,
    shares_events: sharesEvents,
    terms: terms.powers.map((_, term) => termName(terms, term)),
    samples: names.map((name, at) => ({ name, couplings: byCoupling(points[at]), yield: morphing.yields[at] })),
    bases: morphing.bases.map(({ samples }, at) => ({ samples: samples.map((one) => names[one]), share: blend[at] })),
    cancellation: cancellationMap(layout, morphing),
    distributions: distributionsOf(features, groups),
    classifiers: [],
    warnings,
  };
}

/** n over the first one or two free couplings, with the others as in `at`. */
function cancellationMap({ terms, slice, ranges }: Layout, morphing: Morphing): CancellationMap | undefined {
  if (ranges.length === 0) return undefined;
  const plane = { ...slice, free: slice.free.slice(0, 2) };
  const axes = plane.free.map((coupling, axis) => ({
    name: terms.couplings[coupling],
    edges: linearEdges(...ranges[axis], ranges.length === 1 ? 5 * MAP_CELLS : MAP_CELLS),
  }));
  const [across, up = [0]] = axes.map(({ edges }) => binCentres(edges));
  return { axes, survival: up.map((y) => across.map((x) => morph(morphing, couplingsAt(plane, [x, y])).survival)) };
}
