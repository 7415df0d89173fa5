// The Fisher information of a fit, as tables and a figure.
import { directionText, type Fisher } from "../../statistics/fit/fisher.ts";
import type { Plot } from "../plot.ts";
import { formatNumber, type Table } from "../report.ts";

export function fisherTables(fisher?: Fisher): Table[] {
  if (!fisher) return [];
  const { parameters, matrix, directions } = fisher;
  const information = {
    title: "Fisher information, with nuisance parameters profiled",
    columns: ["Parameter", ...parameters],
    rows: matrix.map((row, at) => [parameters[at], ...row]),
  };
  const eigenvectors = {
    title: "Eigen-directions, the best measured first",
    columns: ["Direction", "Error from linear terms"],
    rows: directions.map(({ vector, error, flat }) => [
      directionText(parameters, vector),
      // A stored result has null for Infinity.
      flat ? "flat" : formatNumber(error ?? Infinity, 3),
    ]),
  };
  return [information, eigenvectors];
}

export function directionsPlots(fisher?: Fisher): Plot[] {
  if (!fisher?.directions.length) return [];
  const { parameters, directions } = fisher;
  const edges = [-1, ...parameters.keys()].map((at) => at + 0.5);
  const names = directions.map(
    ({ error, flat }, at) => `${at + 1}: ${flat ? "flat" : `σ = ${formatNumber(error ?? Infinity, 2)}`}`,
  );
  const z = directions.map(({ vector }) => vector.map((share) => share ** 2));
  return [
    {
      id: "eigen-directions",
      title: "Eigen-directions of the Fisher information",
      x: { title: "", categories: parameters },
      y: { title: "", categories: names, markersPerName: 4 },
      layers: [{ mark: "cells", label: "Squared component", xEdges: edges, yEdges: edges, z }],
    },
  ];
}
