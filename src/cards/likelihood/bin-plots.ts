import type { Role } from "../../analysis/bins/grid.ts";
import { addBins } from "../../analysis/bins/sums.ts";
import type { ChannelSummary } from "../../analysis/summary.ts";
import { binCentres, linearEdges } from "../../numerics/histogram.ts";
import { poissonInterval } from "../../numerics/poisson-interval.ts";
import { sum } from "../../numerics/vectors.ts";
import type { FittedChannel } from "../../statistics/results.ts";
import { type Axis, type Layer, type Plot, ratioAxis } from "../plot.ts";

/** The expectation that a plot compares with the data. */
interface Expectation {
  backgrounds: { name: string; yields: number[] }[];
  /** Drawn as an outline. */
  overlay: { label: string; sample?: string; yields: number[] };
  /** What the lower panel divides by. */
  reference: { name: string; yields: number[]; errors?: number[]; errorLabel: string };
}

const AXIS_TITLES = {
  value: "Value",
  logit: "Logit of the score, ln[o / (1 − o)]",
  score: "Score o(x)",
  efficient: "Efficient score, on an arsinh scale",
};

/** The error band and the data, with each bin divided by its `units`. */
function comparisonLayers(edges: number[], units: number[], { reference }: Expectation, observed?: number[]): Layer[] {
  const per = (values: number[]): number[] => values.map((value, bin) => (units[bin] > 0 ? value / units[bin] : NaN));
  const layers: Layer[] = [];
  const { yields, errors, errorLabel } = reference;
  if (errors) {
    const [low, high] = [-1, 1].map((sign) => per(yields.map((value, bin) => value + sign * errors[bin])));
    layers.push({ mark: "band", label: errorLabel, tone: "muted", x: edges, low, high });
  }
  if (observed) {
    const intervals = observed.map(poissonInterval);
    const [low, high] = [0, 1].map((end) => per(intervals.map((interval) => interval[end])));
    layers.push({ mark: "points", label: "Data", tone: "ink", x: binCentres(edges), y: per(observed), low, high });
  }
  return layers;
}

function binPlot(channel: ChannelSummary, expectation: Expectation): Omit<Plot, "id" | "title"> {
  const { cells: grid, observed } = channel;
  const { backgrounds, overlay, reference } = expectation;
  const count = reference.yields.length;
  const edges = grid?.edges ?? linearEdges(0.5, count + 0.5, count);
  const isScore = grid !== undefined && grid.axis !== "value";
  const widths = edges.slice(1).map((edge, bin) => (isScore ? edge - edges[bin] : 1));
  const density = (yields: number[]): number[] => yields.map((value, bin) => value / widths[bin]);
  const x: Axis = {
    title: grid ? (grid.label ?? AXIS_TITLES[grid.axis]) : "Bin",
    log: grid?.log,
    isWhole: !grid,
    domain: [edges[0], edges[count]],
  };
  // The smallest goes at the bottom, where a logarithmic axis still shows it.
  const stack = backgrounds
    .toSorted((first, second) => sum(first.yields) - sum(second.yields))
    .map(({ name, yields }, index): Layer => {
      const tone = backgrounds.length - 1 - index;
      return { mark: "steps", fill: "stacked", label: name, sample: name, tone, edges, y: density(yields) };
    });
  const ratioLayers = comparisonLayers(edges, reference.yields, expectation, observed);
  return {
    x,
    y: {
      title: isScore ? `Events per unit of ${grid.axis === "logit" ? "logit" : "score"}` : "Events",
      log: grid !== undefined,
    },
    layers: [
      ...stack,
      {
        mark: "steps",
        label: overlay.label,
        sample: overlay.sample,
        tone: "signal",
        edges,
        y: density(overlay.yields),
      },
      ...comparisonLayers(edges, widths, expectation, observed),
    ],
    lower: observed && {
      y: ratioAxis(`Data / ${reference.name}`, ratioLayers),
      layers: [{ mark: "rule", axis: "y", at: 1, tone: "muted" }, ...ratioLayers],
    },
  };
}

/** The templates of a channel, and with data the same after the fit. `suffix` sets its plots apart from others'. */
export function binPlots(
  channel: ChannelSummary,
  fitted: FittedChannel | undefined,
  suffix: string,
  where: string,
): Plot[] {
  const { name, templates, simulationErrors, observed } = channel;
  const isRole = (role: Role) => (_: unknown, index: number) => templates[index].role === role;
  const totalOf = (role: Role): number[] =>
    addBins(templates.map((one) => (one.role === role ? one.yields : one.yields.map(() => 0))));
  // A mixture's background alone is no hypothesis: the data are to be compared with the whole.
  const hasBackground = !channel.ofMixture && templates.some(isRole("background"));
  const whole = addBins(templates.map(({ yields }) => yields));
  const signals = templates.filter(isRole("signal"));
  const sample = hasBackground && signals.length === 1 ? signals[0].name : undefined;
  const before = binPlot(channel, {
    backgrounds: templates.filter(isRole("background")),
    overlay: hasBackground
      ? { label: `${sample && sample !== "signal" ? sample : "Signal"}, ${where}`, sample, yields: totalOf("signal") }
      : { label: `Model, ${where}`, yields: whole },
    reference: {
      name: hasBackground ? "bkg." : "model",
      yields: hasBackground ? totalOf("background") : whole,
      errors: simulationErrors,
      errorLabel: "Simulation error",
    },
  });
  const plots = [
    { id: `cells${suffix}`, title: `${name}: ${observed ? "before the fit" : "expected events"}`, ...before },
  ];
  if (!(observed && fitted)) return plots;
  const after = binPlot(channel, {
    backgrounds: fitted.templates.filter(isRole("background")),
    overlay: { label: hasBackground ? "Background + fitted signal" : "Best fit", sample, yields: fitted.total },
    reference: { name: "fit", yields: fitted.total, errors: fitted.errors, errorLabel: "Error of the fit" },
  });
  return [...plots, { id: `fit${suffix}`, title: `${name}: after the fit`, ...after }];
}
