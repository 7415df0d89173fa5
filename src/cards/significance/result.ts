import type { Baselines } from "../../statistics/baselines/baselines.ts";
import type { Significance } from "../../statistics/results.ts";
import type { CardResult } from "../card.ts";
import type { ErrorBudget } from "../likelihood/budget-report.ts";
import type { Exposure } from "../likelihood/exposure.ts";

/**
 * As multiples of the result's luminosity. Each is null where systematics put the goal out of reach, and absent where it
 * would take toys that the card did not ask for.
 */
export interface NeededLuminosity {
  /** For a median CLs of 5%. */
  exclusion?: number | null;
  /** For a median significance of 5σ. */
  discovery?: number | null;
}

export interface SignificanceResult extends CardResult, Exposure, Omit<Significance, "kind"> {
  /** With the simulation's statistical error profiled, where the headline leaves it out. */
  supported?: { exclusion: number; discovery: number };
  budget: { exclusion: ErrorBudget; discovery: ErrorBudget };
  baselines: Baselines;
  neededLuminosity?: NeededLuminosity;
}
