import * as z from "zod";
import { type CardResult, defineCard } from "../card.ts";

const text = z.union([z.string(), z.number().transform(String)]);

const schema = z.strictObject({
  heading: text.optional().describe("A line above every figure, such as the energy and the luminosity."),
  labels: z
    .record(z.string().min(1), text)
    .default({})
    .describe("Text in a figure (a name, an axis title or a legend entry) → what to show in its place."),
});

export type Style = z.output<typeof schema>;

export const styleCard = defineCard({
  kind: "style",
  summary: "Your own labels for the figures of the whole notebook. Changing them computes nothing again.",
  example: 'style: paper\nheading: √s = 14 TeV, 3 ab^{-1}\nlabels: {zprime: "Z′ → ee", mass: "Z′ mass [GeV]"}',
  schema,
  plan: async (style) => ({ product: style, run: async (): Promise<CardResult> => ({ warnings: [] }) }),
  report: () => ({ headline: "Labels for this notebook's figures", quantities: [], tables: [], plots: [] }),
});
