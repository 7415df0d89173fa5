// What the significance and limit cards share: their keys, and the regions that they test.
import * as z from "zod";
import { type Search, searchOf } from "../../analysis/inference/search.ts";
import type { Likelihood } from "../../analysis/likelihood.ts";
import { LIMITS } from "../../runtime/limits.ts";
import type { CardResult, Exploration, Plan, PlanContext, RunContext } from "../card.ts";
import { reference } from "../fields.ts";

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

export function planInference<Result extends CardResult>(
  { likelihood: name, method, toys, seeds }: z.output<typeof inferenceSchema>,
  context: PlanContext,
  compute: (search: Search, run: RunContext, change?: Exploration) => Promise<Result>,
): Plan<Result, undefined> {
  const likelihood = context.input<Likelihood>(name);
  const { invFb } = context.luminosity();
  if (seeds && !likelihood.reseeded) {
    context.problem(["seeds"], `Nothing is trained for "${name}", so there is no seed to vary. Remove "seeds".`);
  }
  const analyse = async (run: RunContext, change?: Exploration): Promise<Result> => {
    const { luminosityFactor, signalFactor } = change ?? {};
    const conditions = {
      method,
      toys,
      seeds: change ? undefined : seeds,
      luminosityInvFb: invFb,
      luminosityFactor,
      signalFactor,
    };
    const search = await searchOf(likelihood, { ...conditions, quick: change !== undefined && !change.allToys }, run);
    return context.at(["likelihood"], () => compute(search, run, change));
  };
  return { product: undefined, run: (run) => analyse(run), explore: (change, run) => analyse(run, change) };
}
