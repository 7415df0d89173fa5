import * as z from "zod";

/**
 * The schema pieces that the notebook and the editor must recognise. Each leaves a `role` in its metadata, which
 * drives the graph of names, completion and rename.
 */
export type FieldRole = { role: "reference"; kinds: readonly string[] } | { role: "expression" } | { role: "file" };

/** The name of another card, of one of these kinds or, with none given, of any. It may be a record's key. */
export const reference = (...kinds: string[]): z.ZodString =>
  z.string().meta({ role: "reference", kinds } satisfies FieldRole);

/** An expression. YAML reads some as numbers or truth values, so those are taken too. */
export const expression = (): z.ZodType<string, string | number | boolean> =>
  z
    .union([z.string(), z.number(), z.boolean()])
    .transform(String)
    .meta({ role: "expression" } satisfies FieldRole);

/** A path or a glob, relative to the notebook. */
export const filePath = (): z.ZodString =>
  z
    .string()
    .min(1)
    .meta({ role: "file" } satisfies FieldRole);

/** One value or a list of them, always given as a list. */
export const oneOrMany = <Item, Written>(item: z.ZodType<Item, Written>): z.ZodType<Item[], Written | Written[]> =>
  z.union([item.transform((one) => [one]), z.array(item).min(1)]);
