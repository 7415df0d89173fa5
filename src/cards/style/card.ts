import * as z from "zod";
import { type CardResult, defineCard } from "../card.ts";
import type { Axis, Layer, Plot } from "../plot.ts";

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

/** Replaces whole words and phrases, the longest first. */
function relabeller(labels: Style["labels"]): (text: string) => string {
  const keys = Object.keys(labels).sort((a, b) => b.length - a.length);
  if (keys.length === 0) return (text) => text;
  const any = keys.map((key) => key.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_'])(?:${any})(?![\\p{L}\\p{N}_])`, "gu");
  return (text) => text.replace(pattern, (key) => labels[key]);
}

export function restyle(plot: Plot, { heading, labels }: Style): Plot {
  const relabel = relabeller(labels);
  const axis = (old: Axis): Axis => ({ ...old, title: relabel(old.title), categories: old.categories?.map(relabel) });
  const layer = (old: Layer): Layer => (old.label ? { ...old, label: relabel(old.label) } : old);
  return {
    ...plot,
    title: relabel(plot.title),
    heading: heading ?? plot.heading,
    x: axis(plot.x),
    y: axis(plot.y),
    layers: plot.layers.map(layer),
    lower: plot.lower && { y: axis(plot.lower.y), layers: plot.lower.layers.map(layer) },
  };
}
