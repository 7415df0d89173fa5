import { sum } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import type { Region } from "../../statistics/densities/region.ts";
import { signalAndBackground } from "../../statistics/model.ts";
import type { Likelihood } from "./product.ts";

/** What the experiment expects to collect. A limit on μ times the signal's yield or cross-section is one on that. */
export interface Exposure {
  /** Expected events at μ = 1. */
  signalYield: number;
  backgroundYield: number;
  /** The signal's cross-section, where it has one. */
  crossSectionFb?: number;
  /** Absent where the notebook states none. */
  luminosityInvFb?: number;
}

export function exposureOf(regions: readonly Region[], stated: Omit<Exposure, `${string}Yield`>): Exposure {
  const yields = regions.map(({ model }) => signalAndBackground(model));
  return {
    signalYield: sum(yields.flatMap(({ signal }) => signal)),
    backgroundYield: sum(yields.flatMap(({ background }) => background)),
    crossSectionFb: stated.crossSectionFb,
    luminosityInvFb: stated.luminosityInvFb,
  };
}

/** Refuses to multiply the luminosity by `factor` if the likelihood has data. */
export function requireFixedLuminosity({ observed }: Likelihood, factor: number): void {
  if (!observed || factor === 1) return;
  throw new InputError(
    "Observed data were taken at the luminosity written in the notebook, and cannot be scaled to another. " +
      "For a projection, use a likelihood without observed data.",
  );
}
