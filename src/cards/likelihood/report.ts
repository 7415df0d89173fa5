import { coarsened } from "../../analysis/coarsen.ts";
import type { LikelihoodResult, SystematicSummary } from "../../analysis/summary.ts";
import { sum } from "../../numerics/vectors.ts";
import type { Pull } from "../../statistics/results.ts";
import { pointText } from "../mixture/report.ts";
import type { Plot } from "../plot.ts";
import { formatNumber, type Quantity, type Report, type Table } from "../report.ts";
import { binPlots } from "./bin-plots.ts";
import { goodnessQuantities, observableTables, withFitQuality } from "./inference-report.ts";
import { yieldTables } from "./yield-tables.ts";

const MOST_RANKED = 20;
/** Factors on single bins are many and alike, so only the first few are ranked. */
const MOST_BIN_FACTORS = 3;

function leading(pulls: Pull[]): Pull[] {
  const minor = pulls.filter(({ name }) => /\[\d+\]$/.test(name)).slice(MOST_BIN_FACTORS);
  return pulls.filter((pull) => !minor.includes(pull)).slice(0, MOST_RANKED);
}

function pullPlots(ranked: Pull[]): Plot[] {
  const constrained = ranked.flatMap(({ name, pull, constraint }) =>
    pull === undefined || constraint === undefined ? [] : [{ name, pull, constraint }],
  );
  if (constrained.length === 0) return [];
  const [low, x, high] = [-1, 0, 1].map((sign) => constrained.map(({ pull, constraint }) => pull + sign * constraint));
  const reach = Math.ceil(Math.max(2, ...[...low, ...high].map(Math.abs)));
  return [
    {
      id: "pulls",
      title: "Pulls of the nuisance parameters",
      x: { title: "Shift from nominal, in prior widths", domain: [-reach, reach] },
      y: { title: "", categories: constrained.map(({ name }) => name) },
      layers: [
        { mark: "rule", axis: "x", at: 0, tone: "muted" },
        ...[-1, 1].map(
          (at) => ({ mark: "rule", axis: "x", at, tone: "muted", dash: "dashed", label: "Prior" }) as const,
        ),
        { mark: "points", label: "Fit", tone: "ink", x, y: x.map((_, row) => row), low, high },
      ],
    },
  ];
}

const impactPlot = (ranked: Pull[], parameter: string): Plot => ({
  id: "impacts",
  title: `Impacts on the fitted ${parameter === "μ" ? "signal strength" : parameter}`,
  x: { title: `Change of the fitted ${parameter}` },
  y: { title: "", categories: ranked.map(({ name }) => name) },
  layers: [
    { mark: "bars", label: "Parameter + its error", tone: "signal", x: ranked.map(({ impact }) => impact.up) },
    { mark: "bars", label: "Parameter − its error", tone: "background", x: ranked.map(({ impact }) => impact.down) },
  ],
});

const pullTable = (ranked: Pull[], parameter: string): Table => ({
  title: "Nuisance parameters, by impact",
  columns: ["Parameter", "Fitted value", "Error", `Change of ${parameter}, up`, `Change of ${parameter}, down`],
  rows: ranked.map(({ name, value, error, impact }) => [name, value, error, impact.up, impact.down]),
});

function systematicRow({ name, channel, sample, factors, changesShape }: SystematicSummary): string[] {
  const percent = (factor: number): string => {
    const change = Number((100 * (factor - 1)).toFixed(2));
    return `${change > 0 ? "+" : ""}${formatNumber(change, 8)}%`;
  };
  const yields = factors ? `${percent(factors.up)} / ${percent(factors.down)}` : "free";
  return [name, channel, sample, yields, changesShape ? "yes" : "no"];
}

function tablesOf({ systematics }: LikelihoodResult, ranked: Pull[], parameter: string): Table[] {
  const tables: Table[] = [
    {
      title: "Systematics",
      columns: ["Systematic", "Channel", "Sample", "Yield at ±1σ", "Changes the shape"],
      rows: systematics.map(systematicRow),
    },
    pullTable(ranked, parameter),
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

export function likelihoodReport(result: LikelihoodResult): Report {
  const { signalYield, backgroundYield, channels, fit } = result;
  const bins = sum(channels.map(({ templates }) => templates[0].yields.length));
  const where = result.at ? pointText(result.at) : "μ = 1";
  const parameter = Object.keys(result.at ?? {})[0] ?? "μ";
  const quantities: Quantity[] = [
    {
      label: "Signal",
      value: signalYield,
      unit: "events",
      reading: `Expected at ${result.at ? "" : "a signal strength of "}${where}.`,
    },
    { label: "Background", value: backgroundYield, unit: "events", reading: "Expected before any fit." },
  ];
  if (channels[0].observed) {
    quantities.push({
      label: "Observed",
      value: sum(channels.flatMap(({ observed = [] }) => observed)),
      unit: "events",
    });
  }
  const totals = `S = ${formatNumber(signalYield)}, B = ${formatNumber(backgroundYield)}`;
  const ranked = leading(fit?.pulls ?? []);
  return {
    headline: withFitQuality(
      `${totals}${result.at ? ` at ${where},` : ""} in ${bins} bin${bins > 1 ? "s" : ""}`,
      result.goodness_of_fit,
    ),
    quantities: [...quantities, ...goodnessQuantities(result.goodness_of_fit)],
    tables: [
      ...observableTables(result.observable),
      ...yieldTables(result, where),
      ...tablesOf(result, ranked, parameter),
    ],
    plots: [
      ...channels.flatMap((channel, index) =>
        binPlots(...coarsened(channel, fit?.channels[index]), channels.length > 1 ? `-${index + 1}` : "", where),
      ),
      ...(ranked.length > 0 ? [...pullPlots(ranked), impactPlot(ranked, parameter)] : []),
    ],
  };
}
