import * as z from "zod";
import { LIMITS } from "../../runtime/limits.ts";
import { filePath, oneOrMany, reference, tableLayout } from "../fields.ts";

const value = z.union([z.number(), z.string(), z.boolean(), z.array(z.union([z.number(), z.string()]))]);

const range = z
  .strictObject({
    from: z.number().describe("The first value."),
    to: z.number().describe("The last value."),
    steps: z.int().min(2).max(LIMITS.scanPoints).describe("How many values, both ends included."),
    log: z.boolean().default(false).describe("Space the values by equal factors."),
    unit: z.string().optional().describe("Written after each value, such as /fb."),
  })
  .refine(({ from, to, log }) => !log || from * to > 0, "With log: true, from and to must have one sign and not be 0.");

export const overValues = z.record(z.string(), z.union([z.array(value).min(1), range]));
export const pointList = z.union([filePath(), z.array(z.record(z.string(), value)).min(1)]);

const position = z.union([z.number(), z.array(z.number()).min(1), z.string()]);

const overlay = z
  .strictObject({
    label: z.string().describe("The legend's entry."),
    x: position.optional().describe("A list for a curve, one number for a vertical line, or a column of the file."),
    y: position.optional().describe("A list for a curve, one number for a horizontal line, or a column of the file."),
    file: filePath().optional().describe("A table of x and y, such as the CSV of pandas, HEPData or WebPlotDigitizer."),
    curve: z
      .union([z.int().min(1), z.string()])
      .optional()
      .describe("The name or number of one of the file's curves."),
    layout: tableLayout().optional().describe("How the file is written, where its first rows do not show it."),
    figure: z.string().optional().describe("The id of the figure to draw on. By default, the first."),
  })
  .refine(({ x, y, file, curve, layout }) => {
    const given = [x, y].filter((value) => value !== undefined);
    if (file) return given.every((value) => typeof value === "string");
    if (curve || layout) return false;
    return Array.isArray(x) && Array.isArray(y)
      ? x.length === y.length
      : given.length === 1 && typeof given[0] === "number";
  }, "Give an overlay lists x and y of one length, or one number as x or as y, or a file and perhaps its columns' names.");

export const scanSchema = z
  .strictObject({
    of: oneOrMany(reference()).describe("The cards to compute at each point."),
    over: overValues
      .optional()
      .describe("Parameter → its values, as a list or {from, to, steps}. Every combination is a point."),
    points: pointList
      .optional()
      .describe(
        "A list of parameter sets, a table file with a column for each parameter, or a pyhf patch set. `over` multiplies them.",
      ),
    layout: tableLayout()
      .optional()
      .describe("How the file of `points` is written, where its first rows do not show it."),
    along: oneOrMany(z.string())
      .refine((names) => names.length <= 2, "along takes one parameter, or two for contours.")
      .optional()
      .describe("The parameter on the x axis, where limits cross μ = 1; by default the first. Two give contours."),
    band: z.string().optional().describe("A parameter whose values are drawn as a band around its middle one."),
    overlay: oneOrMany(overlay).default([]).describe("Published curves or lines to draw as well."),
  })
  .refine(({ over, points }) => points !== undefined || Object.keys(over ?? {}).length > 0, {
    message: "A scan needs over, such as over: {mass: [1000, 2000]}, or points.",
  });

export type ScanSettings = z.output<typeof scanSchema>;
export type ScanRange = z.output<typeof range>;
