import type { CardResult } from "../card.ts";
import type { Exposure } from "../likelihood/exposure.ts";
import type { ErrorBudget } from "../significance/result.ts";

/** Upper limits on the signal strength μ. */
export interface LimitResult extends CardResult, Exposure {
  level: number;
  method: "toys" | "asymptotic";
  /** CLs limits at −2σ, −1σ, the median, +1σ and +2σ. */
  expected: number[];
  /** The CLs limit from the observed data. */
  observed?: number;
  /** Where the median √q̃μ reaches Φ⁻¹(level): Eq. (9) of Arganda et al. */
  paper: number;
  /** The median CLs limit with the simulation's statistical error profiled, where the headline leaves it out. */
  supported?: number;
  /** Of the median CLs limit. */
  budget: ErrorBudget;
}
