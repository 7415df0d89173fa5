import * as z from "zod";
import { trainingKeys } from "../classifier/training.ts";
import { expression, reference } from "../fields.ts";

/** Values of parameters, by name. */
export const pointField = z.record(z.string(), z.number());

const range = z
  .tuple([z.number(), z.number()])
  .refine(([low, high]) => low < high, "Write a range as [low, high], with the lower end first.");

export const freeField = z
  .record(z.string(), range)
  .describe("Each free parameter and its range, as in `{c: [0, 1]}`.");

export const mixtureTrainingKeys = {
  ...trainingKeys,
  pairs: z
    .enum(["auto", "all", "reference"])
    .default("auto")
    .describe(
      "`all` trains a classifier for each pair of components. `reference` trains one for each component against " +
        "them all, which is quicker for many. `auto` takes `all` for up to six components.",
    ),
};

export const mixtureSchema = z.strictObject({
  components: z
    .record(reference("sample"), expression())
    .refine((components) => Object.keys(components).length >= 2, "A mixture needs at least two components.")
    .describe(
      "Each sample and the weight of its normalised density, an expression in the free parameters. In it, " +
        "`yield` is that sample's expected events.",
    ),
  free: freeField,
  ...mixtureTrainingKeys,
});

export type MixtureSettings = z.infer<typeof mixtureSchema>;
