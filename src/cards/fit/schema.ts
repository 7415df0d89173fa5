import * as z from "zod";
import { reference } from "../fields.ts";
import { pointField } from "../mixture/schema.ts";

export const fitSchema = z.strictObject({
  mixture: reference("mixture", "morphing").describe("The mixture or morphing whose free parameters are fitted."),
  observed: reference("sample").optional().describe("The data. Weighted events count by their weights."),
  truth: pointField.optional().describe("In place of `observed`, the parameters at which to draw pseudo-experiments."),
  events: z
    .number()
    .min(1)
    .max(1e10)
    .optional()
    .describe(
      "The events in each pseudo-experiment: their mean, if the rate is fitted. By default, the model's yield.",
    ),
  experiments: z.int().min(1).optional().describe("How many pseudo-experiments to fit. It is 1 by default."),
  test: pointField.optional().describe("A point to give the p-value of. Parameters that it leaves out are profiled."),
  rate: z
    .boolean()
    .optional()
    .describe("Whether the total number of events enters the fit. By default it does if the components have yields."),
});

export type FitSettings = z.infer<typeof fitSchema>;
