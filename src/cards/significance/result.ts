import type { CardResult } from "../card.ts";
import type { Exposure } from "../likelihood/exposure.ts";

export interface Significances {
  exclusion: number;
  discovery: number;
}

/** The standard deviation of a number from each source of chance. */
export interface ErrorBudget {
  toys: number;
  /** Absent for a likelihood with no simulated events behind it. */
  simulation?: number;
  /** Absent unless the card asks for `seeds`. */
  training?: number;
  total: number;
}

/** Exclusion significances by simpler methods, without systematics. */
export interface Baselines {
  /** S/√B. */
  counting: number;
  /** S/√B of the events with o(x) above "0.25", "0.5" and "0.75". A cut that no background passes is left out. */
  cuts: Record<string, number>;
  bestCut?: { workingPoint: number; significance: number };
  /** The Poisson likelihood of ten equal bins of o(x). */
  binnedScore?: number;
  /** The Poisson likelihood of ten equal bins of each feature, in up to three dimensions. */
  binnedFeatures?: number;
  /** From the true densities of generated samples. */
  trueDensity?: number;
}

/** As multiples of the result's luminosity. Null where systematics put the goal out of reach. */
export interface NeededLuminosity {
  /** For a median CLs of 5%. */
  exclusion: number | null;
  /** For a median significance of 5σ. */
  discovery: number | null;
}

/** `exclusion` and `discovery` are Φ⁻¹(1 − p) of the median experiment. */
export interface SignificanceResult extends CardResult, Exposure, Significances {
  mu: number;
  method: "toys" | "asymptotic";
  /** √med[q̃μ | 0], Eq. (9) of Arganda et al., and √med[q₀ | μ]. */
  paper: Significances;
  /** With the simulation's statistical error profiled, where the headline leaves it out. */
  supported?: Significances;
  budget: { exclusion: ErrorBudget; discovery: ErrorBudget };
  observed?: { discovery: number; p0: number; mu: number; interval: [number, number] };
  baselines: Baselines;
  neededLuminosity?: NeededLuminosity;
}
