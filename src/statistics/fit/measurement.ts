import type { Bounds } from "../../numerics/minimiser.ts";
import { checkModel } from "../check.ts";
import { type BinnedModel, isSearch, settingsOf, signalAndBackground } from "../model.ts";
import { Fitter, type Held } from "../profile/fitter.ts";
import { MU } from "../profile/layout.ts";
import { NegativeLogLikelihood } from "../profile/likelihood.ts";
import { fitFailure } from "../profile/profile.ts";
import { FusedLikelihood } from "./fused-likelihood.ts";
import { DESCENTS_PER_PARAMETER, ProfileLikelihood } from "./profile-likelihood.ts";

/** On −ln L, where yields follow from expressions whose slopes are differences. */
const TOLERANCE = 1e-7;

/** The names of what a fit measures: the parameters of interest, and then every free factor on a whole template. */
export function measuredIn(model: BinnedModel): string[] {
  const factors = model.channels
    .flatMap(({ templates }) => templates.flatMap(({ modifiers }) => modifiers))
    .filter(({ type, name }) => type === "normfactor" && !settingsOf(model, name).fixed);
  return [...new Set([...model.pois, ...factors.map(({ name }) => name)])];
}

/** A checked model, set up for fits of any of its parameters. */
export class Measurement {
  readonly model: BinnedModel;
  readonly likelihood: NegativeLogLikelihood;
  readonly fitter: Fitter;

  constructor(model: BinnedModel, { bounds, tolerance }: { bounds?: Bounds; tolerance?: number } = {}) {
    checkModel(model);
    this.model = model;
    this.likelihood = new NegativeLogLikelihood(model);
    const objective = FusedLikelihood.suits(model) ? new FusedLikelihood(model, this.likelihood) : this.likelihood;
    this.fitter = new Fitter(this.likelihood, tolerance ?? (isSearch(model) ? undefined : TOLERANCE), objective);
    this.fitter.bounds.lower.set(bounds?.lower ?? []);
    this.fitter.bounds.upper.set(bounds?.upper ?? []);
  }

  heldAt(values: Record<string, number>): Held {
    return Object.entries(values).map(([name, value]) => [this.likelihood.layout.indexOf(name), value]);
  }

  /** All the parameters, nominal but for these. */
  pointAt(values: Record<string, number>): Float64Array {
    const x = this.likelihood.initial();
    for (const [parameter, value] of this.heldAt(values)) x[parameter] = value;
    return x;
  }

  fit(data: Float64Array, start = this.likelihood.initial(), descents?: number): ProfileLikelihood {
    const search = { start, descents: descents ?? DESCENTS_PER_PARAMETER * this.model.pois.length };
    const profile = new ProfileLikelihood(this.fitter, data, search);
    if (profile.minima.length === 0) throw fitFailure("The fit to the data");
    return profile;
  }

  /**
   * Lets a search's μ go negative, as in Eq. (8) of Arganda et al., until it cancels the background that is fitted to
   * these data in some bin. A workspace may state a lower bound that is further down.
   */
  allowDeficit(data: Float64Array): void {
    const { model, likelihood, fitter } = this;
    if (!isSearch(model)) return;
    const { signal, background } = signalAndBackground(model);
    const x = likelihood.initial(0);
    const isPossible = (fitter.fitMuWithin(data, x, 0, 0) ?? Infinity) < Infinity;
    const fitted = isPossible ? likelihood.expected(x, data) : background;
    const cancelling = signal.flatMap((events, bin) => (events > 0 ? [0 - fitted[bin] / events] : []));
    const stated = settingsOf(model, model.pois[MU]).bounds?.[0][0] ?? 0;
    fitter.bounds.lower[MU] = Math.min(0, stated, Math.max(...cancelling));
  }

  /** Runs fits with a search's μ ≥ 0, as its test statistics have it. */
  withoutDeficit<Result>(fits: () => Result): Result {
    return isSearch(this.model) ? this.fitter.within(MU, 0, Infinity, fits) : fits();
  }

  /** −2 ln λ of a hypothesis. A deficit is no evidence against μ = 0. */
  testStatistic(profile: ProfileLikelihood, held: Held): number {
    if (!(isSearch(this.model) && profile.best.x[MU] < 0)) return profile.statistic(held);
    return this.withoutDeficit(() => this.fit(profile.data, profile.best.x).statistic(held));
  }
}
