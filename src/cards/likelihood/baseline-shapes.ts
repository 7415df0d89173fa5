import { type BaselineShapes, CUT_GRID, scoreShapes } from "../../statistics/baselines/baselines.ts";
import { featureBins, MOST_BINNED_FEATURES, type WeightedFeatures } from "../../statistics/baselines/feature-bins.ts";
import { TRUE_RATIO_GRID, trueDensities } from "../../statistics/baselines/true-density.ts";
import type { ByRole, Grid } from "../../statistics/densities/grid.ts";
import { addTallies, type Tally, tallyScores } from "../../statistics/densities/tally.ts";
import type { RunContext } from "../card.ts";
import type { Classifier } from "../classifier/product.ts";
import { inTurn, scoreView, type View, viewWeights } from "./views.ts";

export async function baselineShapes(
  classifier: Classifier,
  views: ByRole<View[]>,
  run: RunContext,
): Promise<BaselineShapes> {
  const fromEach = async <Value>(read: (view: View) => Promise<Value>): Promise<ByRole<Value[]>> => ({
    signal: await inTurn(views.signal, read),
    background: await inTurn(views.background, read),
  });
  const talliesOf = async (scorer: Classifier, grid: Grid): Promise<ByRole<Tally>> => {
    const { signal, background } = await fromEach(async (view) =>
      tallyScores(await scoreView(view, scorer, run), grid),
    );
    return { signal: addTallies(signal), background: addTallies(background) };
  };
  const featuresOf = async (view: View): Promise<WeightedFeatures> => {
    const { values, weights } = await view.sample.load(classifier.features, run);
    return { values, weights: await viewWeights(view, weights, run), scale: view.scale };
  };
  const shapes = scoreShapes(await talliesOf(classifier, CUT_GRID));
  if (classifier.features.length <= MOST_BINNED_FEATURES)
    shapes.binnedFeatures = featureBins(await fromEach(featuresOf));
  // The true ratio is that of the densities before the likelihood's own cut.
  if (classifier.exact && views.signal[0].cut === undefined) {
    const { signal, background } = await talliesOf(classifier.exact, TRUE_RATIO_GRID);
    shapes.trueDensity = trueDensities({ signal: signal.yields, background: background.yields });
  }
  return shapes;
}
