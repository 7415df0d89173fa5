import type { FeatureHistograms } from "../../ratios/histograms.ts";
import type { CancellationMap, MorphingResult } from "../../ratios/morphing/description.ts";
import { classifierTables, pointText } from "../mixture/report.ts";
import type { Layer, Plot } from "../plot.ts";
import { formatNumber, type Report, type Table } from "../report.ts";

const SURVIVAL = "n = Σwσ / Σ|wσ|";

export function morphingReport(result: MorphingResult): Report {
  const where = pointText(result.at);
  const consequence = result.shares_events
    ? "The samples share their events, so cancelling adds no noise."
    : "The nearer to 0, the more the samples' noise is magnified.";
  return {
    headline: `${formatNumber(result.yield)} events at ${where}`,
    quantities: [
      {
        label: "Yield",
        value: result.yield,
        error: result.yield_error,
        reading: `The events expected at ${where}, without any background.`,
      },
      ...(result.background_yield ? [{ label: "Background yield", value: result.background_yield }] : []),
      {
        label: "Share that survives cancellation",
        value: result.survival,
        reading: `It is 1 where no sample is subtracted. ${consequence}`,
      },
    ],
    tables: [weightTable(result), ...classifierTables(result.classifiers)],
    plots: [
      ...(result.cancellation ? [cancellationPlot(result, result.cancellation)] : []),
      ...result.distributions.map((distribution, at) => distributionPlot(distribution, at, where)),
    ],
  };
}

function weightTable({ at, samples, weights, bases, terms }: MorphingResult): Table {
  const blended = bases.length > 1 ? bases : [];
  return {
    title: `Weights of ${samples.length} samples for ${terms.length} terms`,
    columns: [
      "Sample",
      ...Object.keys(at),
      "Yield",
      "Weight",
      ...blended.map(({ share }, basis) => `Basis ${basis + 1} (α = ${formatNumber(share, 3)})`),
    ],
    rows: samples.map(({ name, couplings, yield: own }) => [
      name,
      ...Object.values(couplings),
      own,
      // Rounding leaves specks where a weight is exactly zero.
      Number(weights[name].toFixed(10)),
      ...blended.map((basis) => (basis.samples.includes(name) ? "yes" : "")),
    ]),
  };
}

function cancellationPlot({ samples, bases, at }: MorphingResult, { axes, survival }: CancellationMap): Plot {
  const [x, y] = axes.map(({ name, edges }): Plot["x"] => ({
    title: name,
    domain: [edges[0], edges[edges.length - 1]],
  }));
  const heading = { id: "cancellation", title: "What survives cancellation", x };
  const inView = samples.filter(({ couplings }) =>
    axes.every(({ name, edges }) => couplings[name] >= edges[0] && couplings[name] <= edges[edges.length - 1]),
  );
  // A sample belongs on the map only if it lies in the plane that the map shows.
  const hidden = Object.keys(at).filter((name) => axes.every((axis) => axis.name !== name));
  const shown = inView.filter(({ couplings }) => hidden.every((name) => couplings[name] === at[name]));
  const markers = bases.map((basis, index): Layer => {
    const own = shown.filter(({ name }) => basis.samples.includes(name));
    const [across, up = own.map(() => 1)] = axes.map(({ name }) => own.map(({ couplings }) => couplings[name]));
    const label = bases.length > 1 ? `Basis ${index + 1}` : "Basis samples";
    return { mark: "points", label, tone: index === 0 ? "signal" : "ink", x: across, y: up };
  });
  if (!y) {
    const curve: Layer = { mark: "steps", label: SURVIVAL, tone: 0, edges: axes[0].edges, y: survival[0] };
    return { ...heading, y: { title: SURVIVAL, domain: [0, 1.05] }, layers: [curve, ...markers] };
  }
  const map: Layer = { mark: "cells", label: SURVIVAL, xEdges: axes[0].edges, yEdges: axes[1].edges, z: survival };
  return { ...heading, y, layers: [map, ...markers] };
}

function distributionPlot({ feature, edges, groups }: FeatureHistograms, index: number, where: string): Plot {
  const [{ sums, errors }, background] = groups;
  const [low, high] = [-1, 1].map((sign) => sums.map((events, bin) => events + sign * errors[bin]));
  const layers: Layer[] = [
    { mark: "band", label: "Simulation's error", tone: "muted", x: edges, low, high },
    { mark: "steps", label: "Morphed", tone: "signal", edges, y: sums },
  ];
  if (background)
    layers.unshift({
      mark: "steps",
      label: "Background",
      tone: "background",
      fill: "light",
      edges,
      y: background.sums,
    });
  return {
    id: `feature-${index + 1}`,
    title: `${feature} at ${where}`,
    x: { title: feature },
    y: { title: "Events" },
    layers,
  };
}
