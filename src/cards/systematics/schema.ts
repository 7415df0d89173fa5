import * as z from "zod";
import { expression, oneOrMany, reference } from "../fields.ts";

const RATE_REMEDY = 'Write a rate as a percentage, such as "2%", or as a fraction below 1, such as 0.02.';

const percentage = z
  .string()
  .regex(/^\s*(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*%\s*$/i, RATE_REMEDY)
  .transform((text) => Number.parseFloat(text) / 100);

const upAndDown = <End, Written>(
  end: z.ZodType<End, Written>,
  error?: string,
): z.ZodType<{ up: End; down?: End }, { up: Written; down?: Written }> =>
  z.strictObject(
    {
      up: end.describe("At +1σ."),
      down: end.optional().describe("At −1σ. By default, the mirror image of `up`."),
    },
    { error: (issue) => (issue.code === "invalid_type" ? error : undefined) },
  );

const weights = z.union([
  oneOrMany(expression()),
  z.strictObject({ group: z.string().describe("The name of a `<weightgroup>` in the header of the LHE files.") }),
]);

const BARE_FACTOR =
  'Write a factor as {up: …, down: …}. For a list of alternative weights, use "envelope" in its place, as in ' +
  '"envelope: LHEScaleWeight", or "replicas" or "hessian" for PDFs.';

const effect = z.strictObject({
  samples: oneOrMany(z.union([z.enum(["signal", "background"]), reference("sample")]))
    .optional()
    .describe("The samples that it moves, by name or as `signal` and `background`. By default, all."),
  rate: z
    .union([z.number().min(0, RATE_REMEDY).lt(1, RATE_REMEDY), percentage])
    .optional()
    .describe("A log-normal uncertainty on the yield, such as `2%`."),
  factor: upAndDown(expression(), BARE_FACTOR)
    .optional()
    .describe("Numbers or expressions that multiply each event's weight, such as `{up: w_up / w, down: w_down / w}`."),
  shift: upAndDown(z.record(z.string(), expression()))
    .optional()
    .describe("Columns and the expressions that take their place, such as `{up: {pt1: pt1 * 1.02}}`."),
  replace: upAndDown(reference("sample"))
    .optional()
    .describe("Samples that take the place of the one in `samples`, scored by the nominal classifier."),
  free: z.literal(true).optional().describe("Leaves the yield free, to be fitted, as from a control region."),
  envelope: weights
    .optional()
    .describe("Alternative weights, such as `LHEScaleWeight`. The error is the envelope of their templates."),
  replicas: weights
    .optional()
    .describe("PDF replicas, such as `LHEPdfWeight[1:101]`. The error is the standard deviation of their templates."),
  hessian: weights
    .optional()
    .describe("The eigenvectors of a Hessian PDF set. The changes of their templates are added in quadrature."),
  pairs: z
    .boolean()
    .optional()
    .describe("Whether a `hessian` set has two members for each eigenvector, as CT and MSHT do."),
  level: z
    .union([z.literal("68%"), z.literal("90%")])
    .optional()
    .describe("The confidence level of a `hessian` set. The default is 68%, and CT's sets have 90%."),
  central: expression()
    .optional()
    .describe("The central member of `replicas` or `hessian`, where the sample was generated with another PDF set."),
  split: z
    .boolean()
    .optional()
    .describe("Keeps a nuisance parameter for each replica or eigenvector, in place of their principal components."),
  shape_only: z
    .boolean()
    .optional()
    .describe("Scales each varied template to the nominal yield of this likelihood, so that only the shape changes."),
});

export type EffectSettings = z.output<typeof effect>;

export const effectsByName = z.record(z.string(), oneOrMany(effect));

export type EffectsByName = z.output<typeof effectsByName>;

/** What a likelihood's `systematics` may be. */
export const systematicsField = oneOrMany(z.union([reference("systematics"), effectsByName]))
  .optional()
  .describe(
    "Nuisance parameters by name, each with one effect or a list of effects on different samples. Or the name of a " +
      "`systematics` card that holds them, or a list of both kinds.",
  );
