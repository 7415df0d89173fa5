import { amountsOf } from "../../ratios/amounts.ts";
import { type Cells, cellsOfEvents, growCells } from "../../ratios/fitting/cells.ts";
import { Information } from "../../ratios/fitting/information.ts";
import { type Templates, tabulate } from "../../ratios/fitting/templates.ts";
import type { EventSet } from "../../ratios/pools.ts";
import type { RunContext } from "../card.ts";
import { type Model, modelOf } from "../mixture/model.ts";
import type { Mixture } from "../mixture/product.ts";

/** A trained mixture with its simulation counted in cells of the likelihood ratio. */
export interface Binning extends Model {
  cells: Cells;
  /** Of each pool's events. */
  cellsOfPools: Int16Array[];
  templates: Templates;
}

export async function binningOf(mixture: Mixture, run: RunContext): Promise<Binning> {
  const model = await modelOf(mixture, run);
  const { recipe, pools, sketch, shares } = model;
  const counted = await run.kept(["cells", ...model.key, recipe.rule, mixture.ranges], async () => {
    run.progress({ stage: "Choosing cells of the likelihood ratio" });
    const inOneCell = pools.map(({ ids }) => new Int16Array(ids.length));
    const information = new Information(sketch, tabulate(pools, inOneCell, 1), amountsOf(recipe.rule), mixture.ranges);
    const cells = growCells(sketch, information, mixture.ranges.length);
    const cellsOfPools = shares.map((own) => cellsOfEvents(cells, own, recipe.names.length));
    return { cells, cellsOfPools, templates: tabulate(pools, cellsOfPools, cells.count) };
  });
  return { ...model, ...counted };
}

/** The cell of each of some other events. */
export const locate = async ({ cells, recipe, sharesOf }: Binning, events: EventSet): Promise<Int16Array> =>
  cellsOfEvents(cells, await sharesOf(events), recipe.names.length);
