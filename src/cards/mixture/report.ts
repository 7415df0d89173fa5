import { sum } from "../../numerics/vectors.ts";
import type { FeatureHistograms } from "../../ratios/histograms.ts";
import type { ClassifierSummary } from "../../ratios/summary.ts";
import type { CardResult } from "../card.ts";
import type { Plot } from "../plot.ts";
import { formatNumber, type Quantity, type Report, type Table } from "../report.ts";

export interface MixtureResult extends CardResult {
  components: { sample: string; weight: string; events: number }[];
  classifiers: ClassifierSummary[];
  distributions: FeatureHistograms[];
}

/** Such as "c = 0.05, d = 1". */
export const pointText = (point: Record<string, number>): string =>
  Object.entries(point)
    .map(([name, value]) => `${name} = ${formatNumber(value)}`)
    .join(", ");

export function classifierTables(classifiers: ClassifierSummary[]): Table[] {
  const rows = classifiers.map(({ first, second, method, auc }) => [first, second, method, auc]);
  return rows.length > 0 ? [{ title: "Classifiers", columns: ["Component", "Against", "Method", "AUC"], rows }] : [];
}

export function mixtureReport({ components, classifiers, distributions }: MixtureResult): Report {
  const trained = ["their true densities", "one classifier"][classifiers.length] ?? `${classifiers.length} classifiers`;
  const meanAuc: Quantity = {
    label: "Mean AUC",
    value: sum(classifiers.map(({ auc }) => auc)) / classifiers.length,
    reading: "How well the classifiers tell the components apart, from 0.5 (not at all) to 1.",
  };
  return {
    headline: `${components.length} components, told apart by ${trained}`,
    quantities: classifiers.length > 0 ? [meanAuc] : [],
    tables: [
      {
        title: "Components",
        columns: ["Sample", "Weight", "Simulated events"],
        rows: components.map(({ sample, weight, events }) => [sample, weight, events]),
      },
      ...classifierTables(classifiers),
    ],
    plots: distributions.map(
      ({ feature, edges, groups }, index): Plot => ({
        id: `feature-${index + 1}`,
        title: `The components in ${feature}`,
        x: { title: feature },
        y: { title: "Share of events" },
        layers: groups.map(({ name, sums }, tone) => ({
          mark: "steps",
          label: name,
          sample: name,
          tone,
          edges,
          y: sums,
        })),
      }),
    ),
  };
}
