import * as z from "zod";
import { expression, filePath, oneOrMany, reference } from "../fields.ts";
import { systematicsField } from "../systematics/schema.ts";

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
  histogram: reference("histogram")
    .optional()
    .describe("A histogram, in place of a classifier. The likelihood takes its samples, its bins and its data."),
  signal: oneOrMany(reference("sample"))
    .optional()
    .describe("Which of a histogram's signals to test, if it has several."),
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
      "With shape systematics, the default `auto` (or `efficient`, which is the same) bins the efficient score where it does better. " +
        "`plain` bins the classifier's own, as a stated `density` does, or a mixture's ratios.",
    ),
  observed: reference("sample").optional().describe("The observed data, for a classifier, a mixture or a histogram."),
  cut: expression().optional().describe("Keeps only these of the events, to make a channel or a control region."),
  profile_simulation: z
    .boolean()
    .optional()
    .describe("Profiles the simulation's statistical error in a projection too. With `observed` it always is."),
  counts: counts.optional().describe("Yields in bins, in place of a classifier."),
  workspace: filePath().optional().describe("A pyhf JSON workspace, in place of a classifier."),
  patchset: filePath().optional().describe("A pyhf patch set, which holds the signals for the `workspace`."),
  patch: z
    .union([oneOrMany(filePath()), z.record(z.string(), z.union([z.number(), z.string()]))])
    .optional()
    .describe(
      "JSON patch files to apply to the `workspace` in order. Beside `patchset`, the name of one of its patches, or " +
        "that patch's values by label, such as `{m1: $m1, m2: $m2}`.",
    ),
  measurement: z.string().optional().describe("The workspace's measurement. By default, its first."),
  combine: z
    .array(reference("likelihood"))
    .min(1)
    .optional()
    .describe("Likelihoods of separate events to multiply. Systematics of one name share their parameter."),
  systematics: systematicsField,
});

export type LikelihoodSettings = z.output<typeof likelihoodSchema>;
