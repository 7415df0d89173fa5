import * as z from "zod";
import { expression, oneOrMany, reference } from "../fields.ts";

const MOST_BINS = 1000;

export const histogramSchema = z.strictObject({
  of: expression().describe("The expression to plot. One that gives a list fills an entry for each item."),
  background: oneOrMany(reference("sample")).default([]).describe("Samples to stack, with the first at the bottom."),
  signal: oneOrMany(reference("sample")).default([]).describe("Samples to draw as lines over the stack."),
  observed: reference("sample").optional().describe("Data, drawn as points, with their ratio to the background."),
  bins: z
    .union([
      z.int().min(1).max(MOST_BINS),
      z
        .array(z.number())
        .min(2)
        .max(MOST_BINS + 1),
    ])
    .optional()
    .describe("A number of equal bins, or a list of edges. By default about 40, or one for each whole number."),
  range: z.tuple([z.number(), z.number()]).optional().describe("The lowest and highest value. By default, nearly all."),
  overflow: z.boolean().default(false).describe("Whether the bins at the ends take in the values beyond them."),
  shapes: z
    .boolean()
    .optional()
    .describe("Scales each sample to a total of 1, without stacking. It is the default for samples without yields."),
  magnify: z.number().positive().default(1).describe("Draws the signal this many times larger, and says so."),
  label: z.string().optional().describe("The title of the x axis, such as m(ee) [GeV]. By default, the expression."),
  log_x: z.boolean().default(false).describe("Makes the x axis, and the bins, logarithmic."),
  log_y: z.boolean().optional().describe("Makes the y axis logarithmic. By default it is if a signal would be lost."),
});

export type HistogramSettings = z.output<typeof histogramSchema>;
