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

const lineNumber = z.int().min(1);

const statedLayout = z.strictObject({
  separator: z
    .string()
    .regex(/^(tab|blanks|[\t -!$-~])$/, 'A separator is one character in quotes, such as ";", or tab or blanks.')
    .optional()
    .describe("One character, `tab` or `blanks`."),
  decimal: z.enum([".", ","]).optional().describe("The decimal mark."),
  header: z
    .union([lineNumber, z.literal(false)])
    .optional()
    .describe("The number of the line that names the columns, or false if none does."),
  first_row: lineNumber.optional().describe("The number of the line where the rows start."),
  names: z.array(z.string().min(1)).min(1).optional().describe("A name for each column, in place of the file's."),
});

/** How a text table is written. */
export const tableLayout = (): typeof statedLayout => statedLayout;
