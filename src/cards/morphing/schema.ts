import * as z from "zod";
import { oneOrMany, reference } from "../fields.ts";
import { freeField, mixtureTrainingKeys, pointField } from "../mixture/schema.ts";

const names = (description: string): z.ZodType<string[] | undefined> =>
  oneOrMany(z.string().min(1)).optional().describe(description);

const couplings = z
  .strictObject({
    shared: names("Couplings that act in both production and decay."),
    production: names("Couplings that act only in production."),
    decay: names("Couplings that act only in decay."),
    polynomial: names("Coefficients in which the rate is a polynomial, as in SMEFT."),
    order: z.int().min(1).max(12).optional().describe("The polynomial's total degree. It is 2 by default."),
  })
  .refine(
    ({ shared, production, decay, polynomial, order }) =>
      (shared ?? production ?? decay) ? !polynomial && !order : polynomial,
    "Give either `shared`, `production` and `decay` couplings, or a `polynomial` and its `order`.",
  );

const point = z.record(z.string(), z.union([z.number(), z.string()]));

export const morphingSchema = z.strictObject({
  couplings: couplings
    .optional()
    .describe(
      "The couplings, by where they act; or the coefficients of a polynomial. By default, a quadratic in those that the card names.",
    ),
  basis: z
    .record(reference("sample"), point)
    .optional()
    .describe("Each sample and its couplings, such as 0.5 or 1/3. A polynomial's coefficients are 0 by default."),
  reweighted: reference("sample")
    .optional()
    .describe("In place of `basis`, one sample with a weight for each point. MadGraph's header gives the points."),
  points: z
    .record(z.string(), point)
    .optional()
    .describe("With `reweighted`, each weight's expression and its couplings, where no header gives them."),
  truncate: z
    .int()
    .min(1)
    .optional()
    .describe("Keeps a polynomial's terms up to this degree, after solving for all. 1 gives the linear fit."),
  free: freeField.default({}),
  at: pointField.default({}).describe("The point to report. It also gives the couplings that are not free."),
  background: oneOrMany(reference("sample")).optional().describe("Samples that do not vary with the couplings."),
  blend: z
    .union([z.literal("auto"), z.array(z.array(reference("sample"))).length(2)])
    .optional()
    .describe("Blends two bases by how little each cancels: two lists of samples, or `auto` to have them chosen."),
  ...mixtureTrainingKeys,
});

export type MorphingSettings = z.infer<typeof morphingSchema>;
