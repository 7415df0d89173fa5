import type { VariationOutcome } from "../cards/card.ts";
import type { Bench } from "./execution.ts";
import { isReady } from "./planned.ts";
import { Planner } from "./planner.ts";
import { computeAll, type Errand } from "./variations.ts";
import type { Workspace } from "./workspace.ts";

/** Plans an errand's cards again where it is to run, and computes them only if they come out as they were ordered. */
export async function runErrand(workspace: Workspace, errand: Errand, bench: Bench): Promise<VariationOutcome> {
  const planned = await new Planner(workspace, errand.overrides).plan(errand.cards.map(({ name }) => name));
  const cards = planned.filter(isReady).filter((card, index) => card.resultKey === errand.cards[index].resultKey);
  if (cards.length === errand.cards.length) return computeAll(workspace, cards, bench);
  return { error: "A data file, or the version of MLL, has changed since this point was planned. Run it again." };
}
