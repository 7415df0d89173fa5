// What the significance and limit cards share: their keys, and the regions that they test.
import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { LIMITS } from "../../runtime/limits.ts";
import { type Region, rescaled } from "../../statistics/densities/region.ts";
import type { InferenceOptions, NoSensitivity } from "../../statistics/results.ts";
import type { CardResult, Exploration, Plan, PlanContext, RunContext } from "../card.ts";
import { reference } from "../fields.ts";
import { type Exposure, exposureOf, requireFixedLuminosity } from "./exposure.ts";
import type { Likelihood } from "./product.ts";

const MOST_SEEDS = 100;

export const inferenceSchema = z.strictObject({
  likelihood: reference("likelihood").describe("The likelihood to test."),
  method: z
    .enum(["auto", "toys", "asymptotic"])
    .default("auto")
    .describe("`auto` uses asymptotic formulae where the counts that carry the sensitivity allow, and else toys."),
  toys: z
    .int()
    .min(100)
    .max(LIMITS.toys)
    .optional()
    .describe("The number of toys, where they are used. By default, enough for about 1%."),
  seeds: z
    .int()
    .min(2)
    .max(MOST_SEEDS)
    .optional()
    .describe("Trains the classifier with this many seeds in all, and adds their spread to the error budget."),
});

/** A likelihood under the conditions in which it is tested. */
export interface Analysis {
  likelihood: Likelihood;
  regions: Region[];
  exposure: Exposure;
  options: InferenceOptions;
  seeds?: number;
  /** Present for a slider, which gets the main numbers from few toys, and nothing slower. */
  change?: Exploration;
}

export function planInference<Result extends CardResult>(
  { likelihood: name, method, toys, seeds }: z.output<typeof inferenceSchema>,
  context: PlanContext,
  compute: (analysis: Analysis, run: RunContext) => Promise<Result>,
): Plan<Result, undefined> {
  const likelihood = context.input<Likelihood>(name);
  const { invFb } = context.luminosity();
  if (seeds && !likelihood.reseeded) {
    context.problem(["seeds"], `Nothing is trained for "${name}", so there is no seed to vary. Remove "seeds".`);
  }
  const analyse = async (run: RunContext, change?: Exploration): Promise<Result> => {
    const { luminosityFactor = 1, signalFactor = 1 } = change ?? {};
    requireFixedLuminosity(likelihood, luminosityFactor);
    const factors = { signal: luminosityFactor * signalFactor, background: luminosityFactor };
    const regions = (await likelihood.regions(run)).map((region) => rescaled(region, factors));
    const crossSectionFb = await likelihood.crossSectionFb?.(run);
    const exposure = exposureOf(regions, {
      crossSectionFb: crossSectionFb && crossSectionFb * signalFactor,
      luminosityInvFb: invFb && invFb * luminosityFactor,
    });
    const options = { method, toys, quick: change !== undefined };
    return context.at(["likelihood"], () => compute({ likelihood, regions, exposure, options, seeds, change }, run));
  };
  return { product: undefined, run: (run) => analyse(run), explore: (change, run) => analyse(run, change) };
}

export function requireSensitivity<Found extends { kind: "found" }>(outcome: Found | NoSensitivity): Found {
  if (outcome.kind === "found") return outcome;
  throw new InputError(`${outcome.reason} Check the likelihood's signal and systematics.`);
}
