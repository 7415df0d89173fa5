export interface InferenceOptions {
  /** `auto` uses asymptotic formulae where they hold. `toys` sums all outcomes instead where they are few. */
  method?: "auto" | "toys" | "asymptotic";
  /** By default enough for limits good to 1%. */
  toys?: number;
  /** Few enough toys to follow a slider, whatever `toys` says. The errors show the price. */
  quick?: boolean;
}

export interface MethodUsed {
  /** `exact` is a sum over Poisson outcomes: what infinitely many toys would give. */
  name: "asymptotic" | "toys" | "exact";
  /** One sentence on why. */
  reason: string;
  toys?: number;
  /** The number of events that carry the sensitivity, by which `auto` chooses. */
  effectiveCount: number;
}

/** The signal changes nothing that could be measured, so there is no number to give. */
export interface NoSensitivity {
  kind: "noSensitivity";
  reason: string;
}

/** The exclusion significance of the median background-only experiment, in both conventions. */
export interface SignificancePoint {
  mu: number;
  exclusion: number;
  paper: number;
}

/** Discovery significances are Infinity where the events would fall in a bin with no background at all. */
export interface Significances {
  /** Φ⁻¹(1 − p) of the median experiment. */
  exclusion: number;
  discovery: number;
  /** √med[q̃μ | 0] and √med[q₀ | μ]. */
  paper: { exclusion: number; discovery: number };
}

export interface BestFit {
  /** μ̂, which is negative for a deficit. */
  mu: number;
  /** Where −2 ln λ stays below 1. */
  interval: [number, number];
  /** −2 ln λ(μ), out to about 3σ. */
  profile: { mu: number; q: number }[];
}

export interface ObservedSignificance extends BestFit {
  p0: number;
  discovery: number;
  /** The Monte Carlo error of `discovery`. */
  error: number;
}

export interface Significance extends Significances {
  kind: "found";
  mu: number;
  method: MethodUsed;
  /** Monte Carlo errors, which are 0 without toys. */
  errors: Significances;
  observed?: ObservedSignificance;
  /** In rising μ, spanning both `mu` and the limit. */
  curve: SignificancePoint[];
  warnings: string[];
}

export interface Limits {
  /** CLs limits at −2σ, −1σ, the median, +1σ and +2σ. An upper band or `observed` may be Infinity, with a warning. */
  expected: number[];
  observed?: number;
  /** Where √med[q̃μ | 0] reaches Φ⁻¹(level). */
  paper: number;
}

export interface LimitPoint extends SignificancePoint {
  /** CLs for each of the five bands. */
  expected: number[];
  observed?: number;
}

export interface Limit extends Limits {
  kind: "found";
  level: number;
  method: MethodUsed;
  /** Monte Carlo errors, which are 0 without toys. */
  errors: Limits;
  /** In rising μ, spanning all the limits. */
  curve: LimitPoint[];
  warnings: string[];
}

/** The test of a fit against the saturated model, in which every bin equals its data. */
export interface GoodnessOfFit {
  p: number;
  /** −2 ln of the ratio of the two likelihoods, constraints included. */
  deviance: number;
  degrees_of_freedom: number;
  /** Present where the counts are too small for χ². */
  toys?: number;
  /** With the efficient score, where the worst test is that in the plain score's bins, or that of the features. */
  test?: "plain" | "features";
  /** In a test of the features: the one whose distribution fits worst, or the two whose correlation does. */
  features?: string[];
}

export interface Pull {
  /** A parameter with one value for each bin is listed as `name[bin]`. */
  name: string;
  value: number;
  error: number;
  /** The shift from the nominal value and the error, in units of the prior width. Absent for a free parameter. */
  pull?: number;
  constraint?: number;
  /** The change of μ̂, or of the first parameter of interest, when this one is moved up and down by its error. */
  impact: { up: number; down: number };
  /** The same for each parameter of interest, where there are several. */
  impacts?: Record<string, { up: number; down: number }>;
}

export interface FittedChannel {
  name: string;
  templates: { name: string; yields: number[] }[];
  total: number[];
  /** Of the total, from the fit's covariance. */
  errors: number[];
}

/** Expected events, summed over the bins of a channel. */
export interface Yield {
  value: number;
  error: number;
}

/** The errors of the totals allow for the correlations of the processes. */
export interface ChannelYields {
  name: string;
  background: Record<string, Yield>;
  total_background: Yield;
  signal: Record<string, Yield>;
  total: Yield;
}

/** The best fit to the observed data or, without any, to the expected data at μ = 1 or a mixture's nominal point. */
export interface FitDiagnostics {
  /** The first of `best`, which has every parameter of interest. */
  mu: number;
  best: Record<string, number>;
  /** In falling order of impact. */
  pulls: Pull[];
  /** Among the parameters of interest and the nuisance parameters of largest impact, without the factors on single bins. */
  correlations?: { names: string[]; values: number[][] };
  channels: FittedChannel[];
}
