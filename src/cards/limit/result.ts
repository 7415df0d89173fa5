import type { Limit } from "../../statistics/results.ts";
import type { CardResult } from "../card.ts";
import type { ErrorBudget } from "../likelihood/budget-report.ts";
import type { Exposure } from "../likelihood/exposure.ts";

/** Upper limits on the signal strength μ. */
export interface LimitResult extends CardResult, Exposure, Omit<Limit, "kind"> {
  /** The median CLs limit with the simulation's statistical error profiled, where the headline leaves it out. */
  supported?: number;
  /** Of the median CLs limit. */
  budget: ErrorBudget;
}
