// What a fit did with the nuisance parameters: their pulls, their impacts, both in one ranking, and their correlations.
import { linearEdges } from "../../numerics/histogram.ts";
import type { FitDiagnostics, Pull } from "../../statistics/results.ts";
import type { Axis, Layer, Plot } from "../plot.ts";

/** A parameter as a paper names it. MLL's own keep their names in results and workspaces, where bins count from 0. */
export const parameterLabel = (name: string): string =>
  name
    .replace(/^mu$/, "μ")
    .replace(/^(.+)_signal_simulation$/, "Signal MC stat., $1")
    .replace(
      /^(.+?)(?:_background)?_simulation\[(\d+)\]$/,
      (_, channel, bin) => `MC stat., ${channel} bin ${Number(bin) + 1}`,
    );

const namesOf = (ranked: Pull[]): Axis => ({ title: "", categories: ranked.map(({ name }) => parameterLabel(name)) });

/** A free parameter has no prior to be pulled from, so it leaves a gap. */
function pullLayers(ranked: Pull[]): { x: Axis; layers: Layer[] } {
  const [low, x, high] = [-1, 0, 1].map((sign) =>
    ranked.map(({ pull = Number.NaN, constraint = Number.NaN }) => pull + sign * constraint),
  );
  const reach = Math.ceil(Math.max(2, ...[...low, ...high].filter(Number.isFinite).map(Math.abs)));
  const prior = (at: number): Layer => ({ mark: "rule", axis: "x", at, tone: "muted", dash: "dashed", label: "Prior" });
  return {
    x: { title: "Shift from nominal, in prior widths", domain: [-reach, reach] },
    layers: [
      { mark: "rule", axis: "x", at: 0, tone: "muted" },
      ...[-1, 1].map(prior),
      { mark: "points", label: "Fit", tone: "ink", x, y: [...x.keys()], low, high },
    ],
  };
}

function impactBars(ranked: Pull[], parameter: string): NonNullable<Plot["upper"]> {
  const [up, down] = [ranked.map(({ impact }) => impact.up), ranked.map(({ impact }) => impact.down)];
  const reach = 1.15 * Math.max(...[...up, ...down].filter(Number.isFinite).map(Math.abs), 0) || 1;
  return {
    x: { title: `Change of the fitted ${parameter}`, domain: [-reach, reach] },
    layers: [
      { mark: "bars", label: "Parameter + its error", tone: 0, x: up },
      { mark: "bars", label: "Parameter − its error", tone: 1, x: down },
    ],
  };
}

function correlationPlots({ correlations }: FitDiagnostics): Plot[] {
  if (!correlations || correlations.names.length < 2) return [];
  const categories = correlations.names.map(parameterLabel);
  const edges = linearEdges(-0.5, categories.length - 0.5, categories.length);
  const matrix = { xEdges: edges, yEdges: edges, z: correlations.values, isMatrix: true };
  return [
    {
      id: "correlations",
      title: "Correlations of the fitted parameters",
      x: { title: "", categories },
      y: { title: "", categories },
      layers: [{ mark: "cells", label: "Correlation", domain: [-1, 1], ...matrix }],
    },
  ];
}

/** `ranked` are the parameters to show, and `parameter` is the one that their impacts are on. */
export function nuisancePlots(fit: FitDiagnostics, ranked: Pull[], parameter: string): Plot[] {
  if (ranked.length === 0) return correlationPlots(fit);
  const constrained = ranked.filter(({ pull }) => pull !== undefined);
  const fitted = `the fitted ${parameter === "μ" ? "signal strength" : parameter}`;
  const [y, bars] = [namesOf(ranked), impactBars(ranked, parameter)];
  const impacts = { id: "impacts", title: `Impacts on ${fitted}`, y, ...bars };
  if (constrained.length === 0) return [impacts, ...correlationPlots(fit)];
  return [
    { id: "pulls", title: "Pulls of the nuisance parameters", y: namesOf(constrained), ...pullLayers(constrained) },
    impacts,
    { id: "ranking", title: `Pulls, ranked by their impact on ${fitted}`, y, ...pullLayers(ranked), upper: bars },
    ...correlationPlots(fit),
  ];
}
