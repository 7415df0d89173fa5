import type { Numbers } from "../../events/columns.ts";
import { type Scorer, scoreSample } from "../../learning/classifier/scorer.ts";
import { storedStep, type Unkeyed } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import type { SampleShape } from "../../samples/sample.ts";
import { binCountOf } from "../../statistics/model.ts";
import { type ByRole, efficientGrid, type Grid, logitEdges, logitGrid, type Role, scoreGrid } from "../bins/grid.ts";
import { LEAST_EVENTS } from "../bins/merging.ts";
import { type BinSums, fillScores, type WeightedScores } from "../bins/sums.ts";
import { type Tail, tailsOf, twoSidedTailsOf } from "../bins/tails.ts";
import type { CutScores } from "../bins/weight-groups.ts";
import type { Region } from "../region.ts";
import { fillProcess, isWeighted, type Locate, requireCounts } from "./fill.ts";
import { buildRegion, type FineBins, kernelEstimated } from "./merged-region.ts";
import type { Process } from "./processes.ts";
import { inTurn, type View, viewWeights } from "./views.ts";

/** How a score's densities are estimated. */
export type Density = "adaptive" | "kde" | { bins: number };

/** What is binned in place of the classifier's logit. It can be an argument of a stored step. */
export interface Observable {
  /** `sample` is a shape in the classifier's features. */
  valuesOf(sample: SampleShape, work: Work): Promise<Numbers>;
}

/** All that the templates of a score depend on. */
export interface ScoredProcesses extends ByRole<Process[]> {
  name: string;
  scorer: Scorer;
  observable?: Observable;
  density: Density;
  observed?: View;
  at: Unkeyed<Locate>;
}

export async function scoreView(view: View, scorer: Scorer, work: Work): Promise<WeightedScores> {
  const { logits, weights } = await scoreSample(scorer, view.sample, work, view.shifts);
  return { logits, weights: await viewWeights(view, weights, work), scale: view.scale };
}

type Binned = Pick<ScoredProcesses, "scorer" | "observable">;

async function binnedView(view: View, { scorer, observable }: Binned, work: Work): Promise<WeightedScores> {
  const scores = await scoreView(view, scorer, work);
  if (!observable) return scores;
  return { ...scores, logits: await observable.valuesOf(view.sample.shape(scorer.features, view.shifts), work) };
}

/** The tails of a background. Samples that were joined into one are told apart again. */
export async function backgroundTails(views: View[], binned: Binned, grid: Grid, work: Work): Promise<Tail[]> {
  const { scorer, observable } = binned;
  const samples: CutScores[] = [];
  for (const view of views) {
    const { logits, weights, scale } = await binnedView(view, binned, work);
    const uncut = view.cut === undefined ? undefined : (await scoreSample(scorer, view.sample, work)).weights;
    const members = await view.sample.members(work);
    let end = 0;
    for (const { name, count } of members) {
      const own = (values: Numbers): Numbers => values.subarray(end - count, end);
      end += count;
      samples.push({
        name: members.length > 1 ? name : view.sample.name,
        logits: own(logits),
        weights: own(weights),
        uncut: uncut && own(uncut),
        scale,
      });
    }
  }
  return (observable ? twoSidedTailsOf : tailsOf)(samples, logitEdges(grid));
}

/** Sixty-four bins of the logit keep 99.9% of the optimal significance. A kernel needs finer ones to sum over. */
const LOGIT_BINS = { adaptive: 64, kde: 256 };

async function gridOf(processes: ScoredProcesses, work: Work): Promise<Grid> {
  const { observable, density } = processes;
  if (typeof density === "object") return scoreGrid(density.bins);
  const logitsOf = (role: Role) =>
    inTurn(
      processes[role],
      async ({ nominal }) => (await binnedView({ ...nominal, cut: undefined }, processes, work)).logits,
    );
  const values = { signal: await logitsOf("signal"), background: await logitsOf("background") };
  return observable ? efficientGrid(values) : logitGrid(values, LOGIT_BINS[density]);
}

const NOT_SMOOTHED =
  "The score's density has finer structure than a kernel can follow, as that of trees has, so its bins were left " +
  'as counted. Use the default "density", or a network for a smooth score.';

function estimate(name: string, fine: FineBins, density: Density): Region {
  const smoothed = density === "kde" ? kernelEstimated(fine) : fine;
  const region = buildRegion(name, smoothed ?? fine);
  if (!smoothed) return { ...region, warnings: [NOT_SMOOTHED] };
  const left = binCountOf(region.model.channels[0]);
  if (typeof density !== "object" || left === density.bins) return region;
  const reason = `each has ${LEAST_EVENTS} effective simulated background events and no negative yield`;
  return { ...region, warnings: [`The ${density.bins} bins were merged into ${left}, so that ${reason}.`] };
}

/** Scores every view, and gives the region in the units of the processes. */
export const scoreRegion = storedStep("analysis/templates", async (processes: ScoredProcesses, work: Work) => {
  const { name, density, observed: data } = processes;
  const at = processes.at.value;
  const grid = await gridOf(processes, work);
  const fill = async (view: View): Promise<BinSums> => fillScores(await binnedView(view, processes, work), grid);
  const filled = (role: Role) => inTurn(processes[role], (process) => fillProcess(process, fill, at));
  const observed = data && (await at(["observed"], () => fill(data)));
  const backgrounds = processes.background.map(({ nominal }) => nominal);
  const fine = {
    grid,
    signal: await filled("signal"),
    background: await filled("background"),
    tails: await backgroundTails(backgrounds, processes, grid, work),
    observed: observed?.yields,
  };
  const region = estimate(name, fine, density);
  if (data) await at(["observed"], () => requireCounts(region.model.channels[0].observed ?? [], data.sample.name));
  return { ...region, weightedData: observed && isWeighted(observed) ? data.sample.name : undefined };
});
