import type { ByEstimate, RatioComparison, RatioEstimate, Trend } from "../../ratios/estimates.ts";
import type { ClassifierSummary } from "../../ratios/summary.ts";
import type { CardResult } from "../card.ts";
import { classifierTables, pointText } from "../mixture/report.ts";
import type { Layer, Plot } from "../plot.ts";
import { formatNumber, type Quantity, type Report } from "../report.ts";

export interface RatioResult extends CardResult, RatioComparison {
  numerator: Record<string, number>;
  denominator: Record<string, number>;
  signal: string;
}

const STYLES = {
  exact: { label: "Exact", tone: "ink", dash: "dashed" },
  decomposed: { label: "Decomposed", tone: 0 },
  direct: { label: "Direct", tone: 1 },
} as const;

const READINGS = {
  decomposed: "the ratio built from the components' classifiers",
  direct: "one classifier trained on the numerator against the denominator",
  exact: "the true ratio, which nothing can beat",
};

const MOST_SCORE_PLOTS = 15;

const entriesOf = <Value>(values: ByEstimate<Value>): [RatioEstimate, Value][] =>
  Object.entries(values) as [RatioEstimate, Value][];

export function ratioReport(result: RatioResult): Report {
  return {
    headline: `AUC ${entriesOf(result.auc)
      .map(([estimate, auc]) => `${formatNumber(auc, 3)} ${estimate}`)
      .join(", ")}`,
    quantities: [...aucQuantities(result), ...skillQuantities(result)],
    tables: classifierTables(result.classifiers),
    plots: [rocPlot(result), ...ratioPlots(result), ...result.classifiers.slice(0, MOST_SCORE_PLOTS).map(scorePlot)],
  };
}

const aucQuantities = ({ auc, auc_error, signal }: RatioResult): Quantity[] =>
  entriesOf(auc).map(([estimate, value]) => ({
    label: `${STYLES[estimate].label} AUC`,
    value,
    error: auc_error[estimate],
    reading: `How well ${signal} is told from the denominator by ${READINGS[estimate]}.`,
  }));

function skillQuantities({ direct_skill }: RatioResult): Quantity[] {
  if (!direct_skill) return [];
  const reading =
    "The direct classifier's AUC on held-out events of the two hypotheses. If that is 0.5 within its error, the " +
    "classifier has learned mostly noise, and the direct AUC falls on either side of 0.5 from seed to seed.";
  return [{ label: "Direct skill", value: direct_skill.auc, error: direct_skill.error, reading }];
}

function rocPlot({ roc, signal, denominator }: RatioResult): Plot {
  return {
    id: "roc",
    title: `ROC curves of ${signal} against ${pointText(denominator)}`,
    x: { title: "Signal efficiency", domain: [0, 1] },
    y: { title: "Background rejection", domain: [0, 1] },
    layers: entriesOf(roc).map(([estimate, { signalEfficiency, backgroundEfficiency }]) => ({
      mark: "line",
      ...STYLES[estimate],
      x: signalEfficiency,
      y: backgroundEfficiency.map((efficiency) => 1 - efficiency),
    })),
  };
}

const linesOf = ({ centres, means }: Trend): Layer[] =>
  entriesOf(means).map(([estimate, y]) => ({ mark: "line", ...STYLES[estimate], x: centres, y }));

function ratioPlots({ along, against_exact, numerator, denominator }: RatioResult): Plot[] {
  const plots: Plot[] = [
    {
      id: "ratio",
      title: `The ratio of ${pointText(numerator)} to ${pointText(denominator)}`,
      x: { title: along.feature },
      y: { title: "Mean likelihood ratio r" },
      layers: [
        ...linesOf(along),
        { mark: "points", label: "Ratio of histograms", tone: "muted", x: along.centres, y: along.simulated },
      ],
    },
  ];
  if (!against_exact) return plots;
  const axes = { x: { title: "Exact ln r" }, y: { title: "Mean estimated ln r" } };
  return [
    ...plots,
    { id: "against-exact", title: "The estimates against the truth", ...axes, layers: linesOf(against_exact) },
  ];
}

function scorePlot({ first, second, edges, firstShares, secondShares }: ClassifierSummary, index: number): Plot {
  return {
    id: `scores-${index + 1}`,
    title: `Scores of ${first} against ${second}`,
    x: { title: "Calibrated logit of the score" },
    y: { title: "Share of events" },
    layers: [
      { mark: "steps", label: first, sample: first, tone: 0, fill: "light", edges, y: firstShares },
      { mark: "steps", label: second, sample: second, tone: 1, fill: "light", edges, y: secondShares },
    ],
  };
}
