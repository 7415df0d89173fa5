import { InputError } from "../../runtime/errors.ts";
import { type Grid, logitGrid, type Role, scoreGrid } from "../../statistics/densities/grid.ts";
import type { Region } from "../../statistics/densities/region.ts";
import { type Tally, tallyScores } from "../../statistics/densities/tally.ts";
import { buildRegion, kernelEstimated, type Process } from "../../statistics/densities/templates.ts";
import type { PlanContext, RunContext } from "../card.ts";
import type { Classifier } from "../classifier/product.ts";
import type { Layout, ProcessViews } from "./layout.ts";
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

/** Scores every view of the layout, and gives the region in the layout's units. */
export async function templatesOf(recipe: Recipe, context: PlanContext, run: RunContext): Promise<Region> {
  const { classifier, layout, density } = recipe;
  const grid = await gridOf(recipe, run);
  const tally = async (view: View): Promise<Tally> => tallyScores(await scoreView(view, classifier, run), grid);
  const processOf = async ({ nominal, variations }: ProcessViews): Promise<Process> => {
    const process = {
      name: nominal.sample.name,
      nominal: await tally(nominal),
      variations: await inTurn(variations, ({ name, path, up, down }) =>
        context.at(path, async () => ({
          name,
          up: await tally(up),
          down: down && (await tally(down)),
          noisy: up.factor === undefined,
        })),
      ),
    };
    return density === "kde" ? kernelEstimated(process) : process;
  };
  const data = layout.observed;
  const region = buildRegion(context.name, {
    grid,
    signal: await inTurn(layout.signal, processOf),
    background: await inTurn(layout.background, processOf),
    observed: data && (await context.at(["observed"], () => tally(data))).yields,
  });
  if (data) await context.at(["observed"], () => requireCounts(region, data));
  return region;
}
