import type { Range } from "../../ratios/region.ts";
import { pointText } from "../mixture/report.ts";
import { formatNumber, type Quantity, type Report, type Table } from "../report.ts";
import { fitPlots } from "./plots.ts";
import type { Ensemble, FitResult, SingleFit } from "./result.ts";

const isEnsemble = (result: FitResult): result is SingleFit & Ensemble => result.mean !== undefined;

const rangesText = (ranges: Range[]): string =>
  ranges.map(([low, high]) => `${formatNumber(low)} to ${formatNumber(high)}`).join(" and ");

export function fitReport(result: FitResult): Report {
  const names = Object.keys(result.best);
  const headlineOf = (name: string): string => {
    if (isEnsemble(result))
      return `${name} = ${formatNumber(result.mean[name])} ± ${formatNumber(result.spread[name], 2)}`;
    const [below, above] = result.interval[name].map((end) => formatNumber(Math.abs(end - result.best[name]), 2));
    return `${name} = ${formatNumber(result.best[name])} +${above} −${below}`;
  };
  const ending = isEnsemble(result) ? `over ${formatNumber(result.experiments)} experiments` : "(68%)";
  return {
    headline: `${names.map(headlineOf).join(", ")} ${ending}`,
    quantities: [
      ...names.flatMap((name) => [
        ...(isEnsemble(result) ? ensembleQuantities(result, name) : [bestFit(result, name)]),
        ...errorQuantities(result, name),
      ]),
      ...testQuantities(result),
    ],
    tables: [intervalTable(result)],
    plots: fitPlots(result),
  };
}

function bestFit({ best, interval, rate, events }: SingleFit, name: string): Quantity {
  const [low, high] = interval[name];
  const used = rate ? "the shapes and the total" : "the shapes alone";
  return {
    label: `Best ${name}`,
    value: best[name],
    error: (high - low) / 2,
    reading: `The most likely value for ${formatNumber(events)} events, from ${used}.`,
  };
}

const ensembleQuantities = (result: Ensemble, name: string): Quantity[] => [
  {
    label: `Mean ${name}`,
    value: result.mean[name],
    error: result.bias_error[name],
    reading: `The mean of the fits, where the truth is ${formatNumber(result.truth[name])}.`,
  },
  {
    label: `Bias of ${name}`,
    value: result.bias[name],
    error: result.bias_error[name],
    reading: "All the experiments share one simulation, so expect a bias of about the calibration error.",
  },
  {
    label: `Spread of ${name}`,
    value: result.spread[name],
    error: result.spread_error[name],
    reading: "The standard deviation of the fits.",
  },
  {
    label: `Coverage of ${name}`,
    value: result.coverage[name],
    error: result.coverage_error[name],
    reading: `The share of 68% intervals that hold the truth. For 95% intervals it is ${formatNumber(result.coverage95[name], 3)}.`,
  },
];

const errorQuantities = ({ error }: SingleFit, name: string): Quantity[] => [
  {
    label: `Calibration error of ${name}`,
    value: error.calibration[name],
    reading: `From the finite simulation. The intervals hold it, beside the data's ${formatNumber(error.statistical[name], 2)}.`,
  },
  {
    label: `Training error of ${name}`,
    value: error.training[name],
    reading:
      "How far another training would move a fit. It is a part of the data's error, and better classifiers remove it.",
  },
];

function testQuantities(result: FitResult): Quantity[] {
  const { test, rejected } = result;
  if (!test) return [];
  const whose = isEnsemble(result) ? "the median experiment" : "these";
  const quantities: Quantity[] = [
    {
      label: "p-value",
      value: test.p,
      reading: `The chance, if ${pointText(test.point)}, of data at least as far from it as ${whose}.`,
    },
    { label: "Significance", value: test.z, unit: "σ", reading: "The same p-value as a one-sided Gaussian tail." },
  ];
  if (rejected === undefined) return quantities;
  return [...quantities, { label: "Rejected", value: rejected, reading: "The share of experiments with p < 0.05." }];
}

function intervalTable({ best, profiles, truth }: FitResult): Table {
  return {
    title: truth ? "Intervals of the first experiment" : "Intervals",
    columns: ["Parameter", "Best fit", "68%", "95%"],
    rows: Object.entries(profiles).map(([name, { inner, outer }]) => [
      name,
      best[name],
      rangesText(inner),
      rangesText(outer),
    ]),
  };
}
