import type { SignificanceResult } from "../../analysis/inference/significance.ts";
import { EXCLUSION_THRESHOLD } from "../../analysis/scan/exclusion.ts";
import type { Layer, Plot } from "../plot.ts";
import { curve, curveForEachLine, envelope, type Look, SUPPORTED, showsOneLine, type Values } from "./lines.ts";
import { isUnsupported, type ScanResult, valuesAt } from "./result.ts";

type Read = (result: SignificanceResult) => number | null | undefined;

const BASELINES: [Look, Read][] = [
  [{ label: "True densities", tone: 2 }, ({ baselines }) => baselines.trueDensity],
  [{ label: "Binned features", tone: 5, dash: "dotted" }, ({ baselines }) => baselines.binnedFeatures],
  [{ label: "Binned score", tone: 1, dash: "dotted" }, ({ baselines }) => baselines.binnedScore],
  [{ label: "Best cut", tone: 7, dash: "dotted" }, ({ baselines }) => baselines.bestCut?.significance],
  [{ label: "S/√B, cut at 0.75", tone: 6, dash: "dashed" }, ({ baselines }) => baselines.cuts["0.75"]],
  [{ label: "S/√B, cut at 0.5", tone: 3, dash: "dashed" }, ({ baselines }) => baselines.cuts["0.5"]],
  [{ label: "S/√B, cut at 0.25", tone: 4, dash: "dashed" }, ({ baselines }) => baselines.cuts["0.25"]],
  [{ label: "S/√B", tone: "ink", dash: "dotted" }, ({ baselines }) => baselines.counting],
];

const threshold = (label: string, at: number): Layer => ({
  mark: "rule",
  axis: "y",
  at,
  label,
  tone: "muted",
  dash: "dashed",
});

function spansDecades(layers: Layer[]): boolean {
  const values = layers.flatMap((layer) => (layer.mark === "line" ? layer.y : [])).filter((value) => value > 0);
  const least = values.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  return values.some((value) => value > 100 * least);
}

export function significancePlots(scan: ScanResult, card: string): Plot[] {
  const values =
    (read: Read): Values =>
    (indices) =>
      valuesAt(scan.points, indices, card, read);
  const line = scan.lines[scan.mainLine];
  const x = scan.dimensions[0].axis;
  const series = (main: [Look, Read], others: [Look, Read][], supported?: Values): Layer[] => {
    if (!showsOneLine(scan)) return curveForEachLine(scan, values(main[1]), supported);
    return [
      ...envelope(scan, values(main[1]), "signal"),
      ...curve(scan, line, values(main[1]), main[0], true),
      ...(supported ? curve(scan, line, supported, SUPPORTED) : []),
      ...others.flatMap(([look, read]) => curve(scan, line, values(read), look)),
    ];
  };
  const plot = (id: string, title: string, layers: Layer[], log = spansDecades(layers)): Plot => ({
    id,
    title: `${card}: ${title.replace(/ \[.*/, "").toLowerCase()}`,
    x,
    y: { title, log },
    layers,
  });
  const ours: Look = { label: "MLL", tone: "signal" };
  const paper: Look = { label: "MLL, paper's rule", tone: "signal", dash: "dashed" };
  const supported = (goal: "exclusion" | "discovery"): Values | undefined =>
    isUnsupported(scan, card) ? values((z) => z.supported?.[goal]) : undefined;
  const exclusion = series(
    [ours, (z) => z.exclusion],
    [[paper, (z) => z.paper.exclusion], ...(scan.band ? [] : BASELINES)],
    supported("exclusion"),
  );
  const observed: [Look, Read] = [{ label: "Observed", tone: "ink" }, (z) => z.observed?.discovery];
  const discovery = series(
    [ours, (z) => z.discovery],
    [[paper, (z) => z.paper.discovery], observed],
    supported("discovery"),
  );

  const hasUnit = values((z) => z.luminosityInvFb)(line.indices).some(Number.isFinite);
  const needed =
    (goal: "exclusion" | "discovery"): Read =>
    (z) =>
      (z.neededLuminosity?.[goal] ?? Number.NaN) * (z.luminosityInvFb ?? 1);
  const luminosity = series(
    [{ label: "95% exclusion", tone: "signal" }, needed("exclusion")],
    [[{ label: "5σ discovery", tone: "background" }, needed("discovery")]],
  );
  const luminosityTitle = `Luminosity needed ${hasUnit ? "[fb⁻¹]" : "[× the present]"}`;
  return [
    plot("exclusion", "Exclusion significance", [...exclusion, threshold("95% exclusion", EXCLUSION_THRESHOLD)]),
    plot("discovery", "Discovery significance", [...discovery, threshold("5σ", 5)]),
    ...(luminosity.length > 0 && scan.dimensions[0].name !== "luminosity"
      ? [plot("luminosity", luminosityTitle, luminosity, true)]
      : []),
  ];
}
