import type { Axis, Layer, Plot } from "../plot.ts";
import type { Style } from "./card.ts";
import { fromTex } from "./symbols.ts";

/** Replaces whole words and phrases, the longest first. */
function relabeller(labels: Style["labels"]): (text: string) => string {
  const keys = Object.keys(labels).sort((a, b) => b.length - a.length);
  if (keys.length === 0) return (text) => text;
  const any = keys.map((key) => key.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_'])(?:${any})(?![\\p{L}\\p{N}_])`, "gu");
  return (text) => text.replace(pattern, (key) => fromTex(labels[key]));
}

export function restyle(plot: Plot, { heading, labels }: Style): Plot {
  const relabel = relabeller(labels);
  const axis = (old: Axis): Axis => ({ ...old, title: relabel(old.title), categories: old.categories?.map(relabel) });
  const layer = (old: Layer): Layer => (old.label ? { ...old, label: relabel(old.label) } : old);
  return {
    ...plot,
    title: relabel(plot.title),
    heading: heading ? fromTex(heading) : plot.heading,
    x: axis(plot.x),
    y: axis(plot.y),
    layers: plot.layers.map(layer),
    lower: plot.lower && { y: axis(plot.lower.y), layers: plot.lower.layers.map(layer) },
  };
}
