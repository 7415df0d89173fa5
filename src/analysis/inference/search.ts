import { InputError } from "../../runtime/errors.ts";
import type { Work } from "../../runtime/work.ts";
import type { BinnedModel } from "../../statistics/model.ts";
import type { GoodnessOfFit, InferenceOptions, MethodUsed, NoSensitivity } from "../../statistics/results.ts";
import { goodnessOf } from "../goodness.ts";
import { type Exposure, exposureOf, type Likelihood, requireFixedLuminosity } from "../likelihood.ts";
import { asSearch } from "../mixture/as-search.ts";
import { plainRegions, type Region, rescaled } from "../region.ts";
import { modelOf } from "../simulation-error.ts";

/** How a likelihood is to be tested. */
export interface Conditions extends InferenceOptions {
  /** The number of trainings whose spread enters the error budget. */
  seeds?: number;
  luminosityInvFb?: number;
  luminosityFactor?: number;
  signalFactor?: number;
}

/** A likelihood under the conditions in which it is tested. A `quick` test gives the headline's numbers, and nothing slower. */
export interface Search {
  likelihood: Likelihood;
  regions: Region[];
  exposure: Exposure;
  options: InferenceOptions;
  seeds?: number;
  /** With data. */
  goodness?: GoodnessOfFit;
}

export async function searchOf(likelihood: Likelihood, conditions: Conditions, work: Work): Promise<Search> {
  const { seeds, luminosityInvFb, luminosityFactor = 1, signalFactor = 1, ...options } = conditions;
  requireFixedLuminosity(likelihood, luminosityFactor);
  const factors = { signal: luminosityFactor * signalFactor, background: luminosityFactor };
  const own = await likelihood.regions(work);
  const plain = asSearch(plainRegions(own) ?? []);
  const regions = asSearch(own).map((region, at) => rescaled({ ...region, plain: plain[at] }, factors));
  const crossSectionFb = await likelihood.crossSectionFb?.(work);
  const exposure = exposureOf(regions, {
    crossSectionFb: crossSectionFb && crossSectionFb * signalFactor,
    luminosityInvFb: luminosityInvFb && luminosityInvFb * luminosityFactor,
  });
  return { likelihood, regions, exposure, options, seeds, goodness: await goodnessOf(own, work) };
}

export function requireSensitivity<Found extends { kind: "found" }>(outcome: Found | NoSensitivity): Found {
  if (outcome.kind === "found") return outcome;
  throw new InputError(`${outcome.reason} Check the likelihood's signal and systematics.`);
}

/** The asymptotic counterpart of a result that `used` another method. It is left out if the formulae find none. */
export async function byFormulae<Value>(
  { options }: Search,
  used: MethodUsed,
  compute: () => Value | Promise<Value>,
): Promise<Value | undefined> {
  return options.quick || used.name === "asymptotic" ? undefined : unlessRefused(compute);
}

export async function unlessRefused<Value>(compute: () => Value | Promise<Value>): Promise<Value | undefined> {
  try {
    return await compute();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return undefined;
  }
}

/** The same result from the plain score, where the efficient score was chosen. */
export async function byPlainScore<Found extends { kind: "found" }>(
  { regions, options }: Search,
  compute: (model: BinnedModel) => Promise<Found | NoSensitivity>,
): Promise<Found | undefined> {
  const plain = plainRegions(regions);
  if (options.quick || !plain) return undefined;
  const outcome = await unlessRefused(() => compute(modelOf(plain)));
  return outcome?.kind === "found" ? outcome : undefined;
}
