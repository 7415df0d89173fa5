// Version 1.0.0 of pyhf's workspace format. Unknown keys are refused, because a misspelt one would change the model.
import * as z from "zod";

const numbers = z.array(z.number()).min(1);
const name = z.string();

const modifier = z.discriminatedUnion("type", [
  z.strictObject({ name, type: z.enum(["normfactor", "shapefactor", "lumi"]), data: z.null().optional() }),
  z.strictObject({ name, type: z.literal("normsys"), data: z.strictObject({ hi: z.number(), lo: z.number() }) }),
  z.strictObject({ name, type: z.literal("histosys"), data: z.strictObject({ hi_data: numbers, lo_data: numbers }) }),
  z.strictObject({ name, type: z.enum(["shapesys", "staterror"]), data: numbers }),
]);

const sample = z.strictObject({ name, data: numbers, modifiers: z.array(modifier) });

const parameter = z.strictObject({
  name,
  inits: numbers.optional(),
  bounds: z.array(z.tuple([z.number(), z.number()])).optional(),
  auxdata: numbers.optional(),
  sigmas: z.array(z.number().positive()).optional(),
  factors: z.array(z.number().positive()).optional(),
  fixed: z.boolean().optional(),
});

export const workspaceSchema = z.strictObject({
  version: z.literal("1.0.0"),
  channels: z.array(z.strictObject({ name, samples: z.array(sample).min(1) })).min(1),
  observations: z.array(z.strictObject({ name, data: numbers })).optional(),
  measurements: z
    .array(z.strictObject({ name, config: z.strictObject({ poi: name, parameters: z.array(parameter) }) }))
    .min(1),
});

export type Workspace = z.infer<typeof workspaceSchema>;
export type WorkspaceModifier = z.infer<typeof modifier>;
