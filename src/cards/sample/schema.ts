import * as z from "zod";
import { expression, filePath, oneOrMany, reference, tableLayout } from "../fields.ts";

const gaussian = z.strictObject({
  mean: z
    .union([z.number(), z.array(z.number()).min(1)])
    .default(0)
    .describe("A list, or one number for every dimension."),
  dim: z.int().min(1).optional().describe("The number of dimensions, where mean and covariance do not show it."),
  covariance: z
    .union([z.number().positive(), z.array(z.array(z.number())).min(1)])
    .default(1)
    .describe("A matrix, or one number that multiplies the identity."),
});

const generate = z.strictObject({
  events: z.int().min(1).describe("How many events to draw."),
  gaussian: gaussian.optional().describe("A Gaussian in any number of dimensions."),
  mixture: z
    .array(
      z.strictObject({
        weight: z.number().positive().describe("This Gaussian's share. The shares need not sum to 1."),
        gaussian: gaussian.describe("The Gaussian."),
      }),
    )
    .min(1)
    .optional()
    .describe("A weighted sum of Gaussians."),
  density: expression().optional().describe("An expression in x1, which need not be normalised."),
  range: z.tuple([z.number(), z.number()]).optional().describe("The lowest and highest x1 of a density."),
});

const sumOfWeights = z.union([
  z.number().positive(),
  z.strictObject({
    tree: z.string().describe("The tree that keeps the sums, such as sumWeights."),
    branch: z.string().describe("Its branch, which is summed over all entries and files."),
  }),
  z.strictObject({
    histogram: z.string().describe("The ROOT histogram that keeps the sum, such as cutflow."),
    bin: z.int().min(0).describe("Its bin, where the first is 1, as in ROOT."),
  }),
]);

export const selectionKeys = {
  define: z
    .record(z.string(), expression())
    .optional()
    .describe("New columns, each a name and an expression. Each may use those above it."),
  cut: z
    .union([expression(), z.array(expression()), z.record(z.string(), expression())])
    .optional()
    .describe("The condition that events must pass. A list, or a mapping of named steps, gives a cutflow."),
};

const process = z.strictObject({
  file: oneOrMany(filePath())
    .optional()
    .describe("A path, a glob or a list of them, relative to the notebook. The files are one process."),
  tree: z.string().optional().describe("The tree, group or array to read, where a file holds several."),
  layout: tableLayout().optional().describe("How a text table is written, where its first rows do not show it."),
  generate: generate.optional().describe("Draws the events from a known density, into the columns x1, x2, …."),
  from: oneOrMany(reference("sample")).optional().describe("One sample or a list of them, joined with their weights."),
  selection: reference("selection")
    .optional()
    .describe("A shared selection, whose columns and cuts come before those here."),
  ...selectionKeys,
  weight: expression()
    .optional()
    .describe(
      "Each event's weight. One that does not read the generator's weight, as a scale factor, multiplies that. " +
        "Without a yield or a cross-section, the weights are expected events.",
    ),
  generator_weight: expression()
    .optional()
    .describe("The weight whose sum the cross-section belongs to. LHE, NanoAOD and Delphes files name their own."),
  sum_of_weights: sumOfWeights
    .optional()
    .describe("The sum of the generator's weights before a skim: a number, or where each file keeps it."),
  yield: z.number().positive().optional().describe("The expected events after the cut."),
  cross_section: z
    .union([z.string(), z.number()])
    .optional()
    .describe("The cross-section before every cut and skim, with its unit, such as 0.5 fb or 831.8 pb."),
  k_factor: z.number().positive().optional().describe("Multiplies the cross-section."),
  keep: oneOrMany(expression())
    .optional()
    .describe("The columns or expressions that an export to Parquet holds. By default, every column."),
  reuse: z
    .boolean()
    .optional()
    .describe("Lets these simulated events be added to samples that hold them too, as one simulation for two runs."),
});

export const sampleSchema = process.extend({
  processes: z
    .record(reference("sample"), process)
    .optional()
    .describe(
      "A table of processes by name, each with its file and cross-section. Each becomes a sample, with this card's " +
        "other keys as well, and this sample is their sum.",
    ),
});

export type SampleSettings = z.output<typeof sampleSchema>;
export type GenerateSettings = z.output<typeof generate>;
