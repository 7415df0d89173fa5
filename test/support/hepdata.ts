import { strFromU8, unzipSync } from "fflate";
import { parse, parseAllDocuments } from "yaml";
import * as z from "zod";

// What version 1.1.1 of HEPData's schemas and its validator ask of the parts that MLL writes.
const scalar = z.union([z.string(), z.number()]);
const header = z.strictObject({ name: z.string(), units: z.string().optional() });
const position = z.union([z.strictObject({ value: scalar }), z.strictObject({ low: z.number(), high: z.number() })]);
const error = z.union([
  z.strictObject({ symerror: z.number().refine((size) => size !== 0) }),
  z.strictObject({
    label: z.string().optional(),
    asymerror: z
      .strictObject({ plus: z.number(), minus: z.number() })
      .refine(({ plus, minus }) => plus !== 0 || minus !== 0),
  }),
]);
const table = z
  .strictObject({
    independent_variables: z.array(z.strictObject({ header, values: z.array(position) })),
    dependent_variables: z.array(
      z.strictObject({
        header,
        qualifiers: z.array(z.strictObject({ name: z.string(), value: scalar })).optional(),
        values: z.array(z.strictObject({ value: scalar, errors: z.array(error).optional() })),
      }),
    ),
  })
  .refine(
    (columns) =>
      new Set(
        Object.values(columns)
          .flat()
          .map(({ values }) => values.length),
      ).size === 1,
    "columns differ in length",
  );
const entry = z.strictObject({
  name: z.string().max(64),
  description: z.string(),
  keywords: z.array(
    z.strictObject({ name: z.enum(["cmenergies", "observables", "reactions", "phrases"]), values: z.array(scalar) }),
  ),
  data_file: z.string(),
});

/** The tables of a submission, with their text. It throws unless the submission is valid. */
export function readHepData(zip) {
  const files = unzipSync(zip);
  const [about, ...rest] = parseAllDocuments(strFromU8(files["submission.yaml"]), { version: "1.1" }).map((document) =>
    document.toJS(),
  );
  z.strictObject({ comment: z.string() }).parse(about);
  const entries = z
    .array(entry)
    .length(Object.keys(files).length - 1)
    .parse(rest);
  if (new Set(entries.map(({ name }) => name)).size < entries.length) throw new Error("two tables share a name");
  return entries.map(({ name, data_file }) => {
    const text = strFromU8(files[data_file]);
    const columns = table.parse(parse(text, { version: "1.1" }));
    const names = Object.values(columns)
      .flat()
      .map(({ header }) => header.name);
    if (new Set(names).size < names.length) throw new Error(`two columns of ${name} share a name`);
    return { name, text, ...columns };
  });
}
