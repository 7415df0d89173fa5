import type { Scorer } from "../../learning/classifier/scorer.ts";
import { binCentres, linearEdges } from "../../numerics/histogram.ts";
import { sum } from "../../numerics/vectors.ts";
import { storedStep } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import { type ByRole, type Grid, logitEdges } from "../bins/grid.ts";
import { addSums, type BinSums } from "../bins/sums.ts";
import { backgroundTails } from "../templates/background-tails.ts";
import { fillView, type TemplateBins } from "../templates/fill-events.ts";
import { boundedViews } from "../templates/processes.ts";
import { binnedValues } from "../templates/score-region.ts";
import { inTurn, type View, viewWeights } from "../templates/views.ts";
import { type BaselineShapes, CUT_GRID, scoreShapes } from "./baselines.ts";
import { featureBins, MOST_BINNED_FEATURES, type WeightedFeatures } from "./feature-bins.ts";

export const TRUE_RATIO_GRID: Grid = { axis: "logit", edges: linearEdges(-32, 32, 2048) };

/**
 * The densities of the true logit t, from its yields on `TRUE_RATIO_GRID`. As p_s / p_b = eᵗ exactly, the events of
 * both samples measure both densities, and so the background is known far beyond its last simulated event.
 */
export function trueDensities({ signal, background }: ByRole<number[]>): ByRole<number[]> {
  const totals = { signal: sum(signal), background: sum(background) };
  const mixture = signal.map((s, bin) => Math.max(0, s / totals.signal + background[bin] / totals.background));
  const logits = binCentres(TRUE_RATIO_GRID.edges);
  const density = (sign: number, total: number): number[] => {
    const shares = mixture.flatMap((share, bin) => (share > 0 ? [share / (1 + Math.exp(-sign * logits[bin]))] : []));
    const scale = total / sum(shares);
    return shares.map((share) => share * scale);
  };
  return { signal: density(1, totals.signal), background: density(-1, totals.background) };
}

interface ScoredViews extends ByRole<View[]> {
  scorer: Scorer;
  /** The true ratio, where it is known. */
  exact?: Scorer;
}

async function shapesOf({ scorer, exact, ...views }: ScoredViews, work: Work): Promise<BaselineShapes> {
  const fromEach = async <Value>(
    own: ByRole<View[]>,
    read: (view: View) => Promise<Value>,
  ): Promise<ByRole<Value[]>> => ({
    signal: await inTurn(own.signal, read),
    background: await inTurn(own.background, read),
  });
  const binsOf = (by: Scorer, grid: Grid): TemplateBins => ({
    variable: (view) => binnedValues(view, { scorer: by }, work),
    edges: logitEdges(grid),
  });
  const sumsOf = async (own: ByRole<View[]>, bins: TemplateBins): Promise<ByRole<BinSums>> => {
    const { signal, background } = await fromEach(own, (view) => fillView(view, bins, work));
    return { signal: addSums(signal), background: addSums(background) };
  };
  const featuresOf = async (view: View): Promise<WeightedFeatures> => {
    const { values, weights } = await view.sample.load(scorer.features, work);
    return { values, weights: await viewWeights(view, weights, work), scale: view.scale };
  };
  const cutBins = binsOf(scorer, CUT_GRID);
  const tails = await backgroundTails(views.background, { ...cutBins, isTwoSided: false }, work);
  const shapes = scoreShapes(await sumsOf(views, cutBins), tails);
  const loadable = {
    signal: await boundedViews(views.signal, work),
    background: await boundedViews(views.background, work),
  };
  if (scorer.features.length <= MOST_BINNED_FEATURES)
    shapes.binnedFeatures = featureBins(await fromEach(loadable, featuresOf));
  // The true ratio is that of the densities before the likelihood's own cut.
  if (exact && views.signal[0].cut === undefined) {
    const { signal, background } = await sumsOf(loadable, binsOf(exact, TRUE_RATIO_GRID));
    shapes.trueDensity = trueDensities({ signal: signal.yields, background: background.yields });
  }
  return shapes;
}

export const baselineShapes = storedStep("analysis/baselines", shapesOf);
