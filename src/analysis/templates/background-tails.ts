// Counts a background's events by their weights, for the tails that bins/tails.ts fits to them.
import type { Numbers } from "../../events/columns.ts";
import { sum } from "../../numerics/vectors.ts";
import type { Work } from "../../runtime/work.ts";
import { MOST_LOADED_EVENTS } from "../../samples/selection-reader.ts";
import { mirrored, type Tail, tailsOfGroups } from "../bins/tails.ts";
import { type CutScores, floorsOf, groupsOf, type WeightGroup, weightGroups } from "../bins/weight-groups.ts";
import type { Variable } from "./fill-events.ts";
import tailsTask from "./tails.task.ts";
import { inTurn, type View, viewWeights } from "./views.ts";

type Side = { sign: number; edges: number[] };

interface Counting {
  view: View;
  /** Samples that were joined into one are told apart again. */
  members: { name: string; count: number }[];
  variable: Variable;
  sides: Side[];
  /** Whether the background has no other sample. */
  isAlone: boolean;
}

async function groupsInColumns({ view, members, variable, sides, isAlone }: Counting, work: Work) {
  const { sample, cut, scale } = view;
  const values = typeof variable === "string" ? (await sample.load([variable], work)).values[0] : await variable(view);
  const all = (await sample.load([], work)).weights;
  const weights = await viewWeights(view, all, work);
  return sides.map(({ sign, edges }) => {
    const logits = sign > 0 ? values : values.map((value) => -value);
    let end = 0;
    const samples = members.map(({ name, count }): CutScores => {
      end += count;
      const own = (column: Numbers): Numbers => column.subarray(end - count, end);
      return {
        name,
        logits: own(logits),
        weights: own(weights),
        uncut: cut === undefined ? undefined : own(all),
        scale,
      };
    });
    return weightGroups(samples, edges, isAlone);
  });
}

async function groupsInBlocks({ view, members, variable, sides, isAlone }: Counting, work: Work) {
  const { sample, cut, scale } = view;
  const ranges = await sample.reduce(tailsTask, { hasCut: false }, { expressions: [] }, work);
  const floors = members.map((_, member) => floorsOf(ranges[member] ?? { lightest: Infinity, heaviest: 0 }));
  if (isAlone && floors[0].length === 1) return sides.map((): WeightGroup[] => []);
  const isAttached = typeof variable !== "string";
  const asked = {
    expressions: [isAttached ? [] : variable, cut ?? []].flat(),
    attached: isAttached ? [await variable(view)] : [],
  };
  const input = { hasCut: cut !== undefined, counting: { floors, sides, scale } };
  const counted = await sample.reduce(tailsTask, input, asked, work);
  return sides.map((_, side) =>
    counted.flatMap((sums, member) =>
      sums ? groupsOf(members[member].name, sums.passed[side], sums.uncut[side]) : [],
    ),
  );
}

/** The tails in bins with these edges, towards the high end or towards both. */
export async function backgroundTails(
  views: View[],
  { variable, edges, isTwoSided }: { variable: Variable; edges: number[]; isTwoSided: boolean },
  work: Work,
  mostLoaded = MOST_LOADED_EVENTS,
): Promise<Tail[]> {
  const sides = [{ sign: 1, edges }, ...(isTwoSided ? [{ sign: -1, edges: mirrored(edges) }] : [])];
  const groups = await inTurn(views, async (view) => {
    const given = await view.sample.members(work);
    const members = given.length > 1 ? given : [{ ...given[0], name: view.sample.name }];
    const counting = { view, members, variable, sides, isAlone: views.length * members.length === 1 };
    return (sum(members.map(({ count }) => count)) > mostLoaded ? groupsInBlocks : groupsInColumns)(counting, work);
  });
  const [upward, downward] = sides.map((_, side) => groups.flatMap((own) => own[side]));
  return tailsOfGroups(upward, edges, downward);
}
