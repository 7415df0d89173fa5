import { InputError } from "../../runtime/errors.ts";
import { LEAST_EVENTS } from "../../statistics/densities/cells.ts";
import { type Grid, logitGrid, type Role, scoreGrid } from "../../statistics/densities/grid.ts";
import type { Region } from "../../statistics/densities/region.ts";
import { type Tally, tallyScores } from "../../statistics/densities/tally.ts";
import { buildRegion, kernelEstimated, type Process, type Tallies } from "../../statistics/densities/templates.ts";
import type { Variation } from "../../statistics/densities/variations.ts";
import { cellCountOf } from "../../statistics/model.ts";
import type { PlanContext, RunContext } from "../card.ts";
import type { Classifier } from "../classifier/product.ts";
import type { Layout, ProcessViews, VariedViews } from "./layout.ts";
import type { LikelihoodSettings } from "./schema.ts";
import { inTurn, scoreView, type View } from "./views.ts";

export interface Recipe {
  classifier: Classifier;
  layout: Layout;
  density: NonNullable<LikelihoodSettings["density"]>;
}

/** Sixty-four cells of the logit keep 99.9% of the optimal significance. A kernel needs finer ones to sum over. */
const LOGIT_CELLS = { adaptive: 64, kde: 256 };

async function gridOf({ classifier, density }: Recipe, run: RunContext): Promise<Grid> {
  if (typeof density === "object") return scoreGrid(density.bins);
  const logitsOf = (role: Role) => inTurn(classifier[role], async (one) => (await classifier.score(one, run)).logits);
  return logitGrid(
    { signal: await logitsOf("signal"), background: await logitsOf("background") },
    LOGIT_CELLS[density],
  );
}

function requireCounts({ model }: Region, data: View): void {
  if (!model.channels[0].observed?.some((count) => count < 0)) return;
  throw new InputError(
    `The observed sample "${data.sample.name}" has a negative count in a cell. Remove its "weight".`,
  );
}

const NOT_SMOOTHED =
  "The score's density has finer structure than a kernel can follow, as that of trees has, so its cells were left " +
  'as counted. Use the default "density", or a network for a smooth score.';

function estimate(name: string, tallies: Tallies, density: Recipe["density"]): Region {
  const smoothed = density === "kde" ? kernelEstimated(tallies) : tallies;
  const region = buildRegion(name, smoothed ?? tallies);
  if (!smoothed) return { ...region, warnings: [NOT_SMOOTHED] };
  const left = cellCountOf(region.model.channels[0]);
  if (typeof density !== "object" || left === density.bins) return region;
  const reason = `each has ${LEAST_EVENTS} effective simulated background events and no negative yield`;
  return { ...region, warnings: [`The ${density.bins} bins were merged into ${left}, so that ${reason}.`] };
}

/** Scores every view of the layout, and gives the region in the layout's units. */
export async function templatesOf(recipe: Recipe, context: PlanContext, run: RunContext): Promise<Region> {
  const { classifier, layout, density } = recipe;
  const grid = await gridOf(recipe, run);
  const tally = async (view: View): Promise<Tally> => tallyScores(await scoreView(view, classifier, run), grid);
  const variationOf = ({ name, path, up, down }: VariedViews): Promise<Variation> =>
    context.at(path, async () => ({
      name,
      up: await tally(up),
      down: down && (await tally(down)),
      noisy: up.factor === undefined,
    }));
  const processOf = async ({ nominal, variations }: ProcessViews): Promise<Process> => ({
    name: nominal.sample.name,
    nominal: await tally(nominal),
    variations: await inTurn(variations, variationOf),
  });
  const data = layout.observed;
  const tallies = {
    grid,
    signal: await inTurn(layout.signal, processOf),
    background: await inTurn(layout.background, processOf),
    observed: data && (await context.at(["observed"], () => tally(data))).yields,
  };
  const region = estimate(context.name, tallies, density);
  if (data) await context.at(["observed"], () => requireCounts(region, data));
  return region;
}
