import { binned, edgesFor } from "../../ratios/histograms.ts";
import type { WeightedEvents } from "../../ratios/pools.ts";
import type { Distribution } from "./report.ts";

const MOST_FEATURES = 4;

/** Histograms of the first few features. */
export function distributionsOf(
  features: readonly string[],
  groups: { name: string; parts: WeightedEvents[] }[],
): Distribution[] {
  return features.slice(0, MOST_FEATURES).map((feature, index) => {
    const columns = groups.map(({ parts }) => parts.map(({ values, weights }) => ({ values: values[index], weights })));
    const edges = edgesFor(columns.flat());
    return { feature, edges, groups: groups.map(({ name }, group) => ({ name, ...binned(columns[group], edges) })) };
  });
}
