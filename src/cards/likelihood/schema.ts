import * as z from "zod";
import { expression, filePath, oneOrMany, reference } from "../fields.ts";

const RATE_REMEDY = 'Write a rate as a percentage, such as "2%", or as a fraction below 1, such as 0.02.';

const percentage = z
  .string()
  .regex(/^\s*(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*%\s*$/i, RATE_REMEDY)
  .transform((text) => Number.parseFloat(text) / 100);

const upAndDown = <End, Written>(
  end: z.ZodType<End, Written>,
): z.ZodType<{ up: End; down?: End }, { up: Written; down?: Written }> =>
  z.strictObject({
    up: end.describe("At +1σ."),
    down: end.optional().describe("At −1σ. By default, the mirror image of `up`."),
  });

const effect = z.strictObject({
  samples: oneOrMany(z.union([z.enum(["signal", "background"]), reference("sample")]))
    .optional()
    .describe("The samples that it moves, by name or as `signal` and `background`. By default, all."),
  rate: z
    .union([z.number().min(0, RATE_REMEDY).lt(1, RATE_REMEDY), percentage])
    .optional()
    .describe("A log-normal uncertainty on the yield, such as `2%`."),
  factor: upAndDown(expression())
    .optional()
    .describe("Numbers or expressions that multiply each event's weight, such as `{up: w_up / w, down: w_down / w}`."),
  shift: upAndDown(z.record(z.string(), expression()))
    .optional()
    .describe("Columns and the expressions that take their place, such as `{up: {pt1: pt1 * 1.02}}`."),
  replace: upAndDown(reference("sample"))
    .optional()
    .describe("Samples that take the place of the one in `samples`, scored by the nominal classifier."),
  free: z.literal(true).optional().describe("Leaves the yield free, to be fitted, as from a control region."),
});

export type EffectSettings = z.output<typeof effect>;

const bins = oneOrMany(z.number().min(0));

const counts = z.strictObject({
  signal: bins.describe("The expected signal in each bin, at μ = 1."),
  background: bins.describe("The expected background in each bin."),
  background_error: bins.optional().describe("The absolute error of each bin's background, as pyhf's `shapesys`."),
  observed: bins.optional().describe("The observed count in each bin."),
});

export type Counts = z.output<typeof counts>;

const MOST_BINS = 1000;

export const eventsField = z.number().min(1).max(1e10).optional();

export const rateField = z
  .boolean()
  .optional()
  .describe("Whether a mixture's total number of events is fitted. By default it is if the components have yields.");

export const likelihoodSchema = z.strictObject({
  classifier: reference("classifier").optional().describe("The classifier whose score gives the densities."),
  mixture: reference("mixture", "morphing")
    .optional()
    .describe(
      "A mixture or a morphing, in place of a classifier. In `systematics`, `signal` is what depends on its parameters.",
    ),
  rate: rateField,
  events: eventsField.describe("The total of a mixture that predicts none, where there are no data."),
  density: z
    .union([
      z.enum(["adaptive", "kde"]),
      z.strictObject({ bins: z.int().min(1).max(MOST_BINS).describe("The number of equal bins of o(x).") }),
    ])
    .optional()
    .describe(
      "How the score's densities are estimated: `adaptive` bins of the logit (the default), `kde`, or `{bins: N}`.",
    ),
  observable: z
    .enum(["auto", "efficient", "plain"])
    .optional()
    .describe(
      "With shape systematics, `efficient` bins the efficient score where it does better. `auto`, the default, does " +
        "so in a projection, and is `plain` with data. " +
        "`plain` bins the classifier's own, as a stated `density` does, or a mixture's ratios.",
    ),
  observed: reference("sample").optional().describe("The observed data, for a classifier or a mixture."),
  cut: expression().optional().describe("Keeps only these of the events, to make a channel or a control region."),
  profile_simulation: z
    .boolean()
    .optional()
    .describe("Profiles the simulation's statistical error in a projection too. With `observed` it always is."),
  counts: counts.optional().describe("Yields in bins, in place of a classifier."),
  workspace: filePath().optional().describe("A pyhf JSON workspace, in place of a classifier."),
  measurement: z.string().optional().describe("The workspace's measurement. By default, its first."),
  combine: z
    .array(reference("likelihood"))
    .min(1)
    .optional()
    .describe("Likelihoods of separate events to multiply. Systematics of one name share their parameter."),
  systematics: z
    .record(z.string(), oneOrMany(effect))
    .optional()
    .describe("Nuisance parameters by name, each with one effect, or a list of effects on different samples."),
});

export type LikelihoodSettings = z.output<typeof likelihoodSchema>;

/** A background that is wrong in an unlisted way misleads the efficient score more often, so data get it only on request. */
export const allowsEfficientScore = ({ observable = "auto", observed }: LikelihoodSettings): boolean =>
  observable === "efficient" || (observable === "auto" && observed === undefined);
