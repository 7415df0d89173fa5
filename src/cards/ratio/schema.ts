import * as z from "zod";
import { reference } from "../fields.ts";
import { pointField } from "../mixture/schema.ts";

export const ratioSchema = z.strictObject({
  mixture: reference("mixture", "morphing").describe("The mixture or morphing."),
  numerator: pointField.describe("The free parameters' values in the numerator."),
  denominator: pointField.describe("The free parameters' values in the denominator."),
  signal: reference("sample")
    .optional()
    .describe("The component that the AUC separates from the denominator. By default, the whole numerator."),
  direct: z
    .boolean()
    .default(true)
    .describe("Whether to train one classifier of the numerator against the denominator, for comparison."),
});

export type RatioSettings = z.infer<typeof ratioSchema>;
