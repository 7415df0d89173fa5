import { fillHistograms, histogramEdges } from "../../analysis/histogram/fill.ts";
import type { HistogramSource } from "../../analysis/histogram/likelihood.ts";
import { byProcess, type Sample } from "../../samples/sample.ts";
import { defineCard, type PlanContext } from "../card.ts";
import { type HistogramResult, reportHistogram } from "./report.ts";
import { type HistogramSettings, histogramSchema } from "./schema.ts";

function checkBins({ bins, range, log_x: log }: HistogramSettings, context: PlanContext): void {
  const listed = Array.isArray(bins);
  const edges = (listed ? bins : range) ?? [];
  const key = [listed ? "bins" : "range"];
  if (listed && range) context.problem(["range"], "The edges in bins fix the range. Remove this key.");
  if (edges.some((edge, index) => edge <= edges[index - 1])) context.problem(key, "Each edge must be above the last.");
  if (log && edges[0] <= 0) context.problem(key, "A logarithmic axis must start above zero.");
}

export const histogramCard = defineCard<HistogramSettings, HistogramResult, HistogramSource>({
  kind: "histogram",
  summary: "A plot of any expression, with the backgrounds stacked, the signals overlaid and the data as points.",
  example: "histogram: leading_pt\nof: pt1\nsignal: signal\nbackground: [drell_yan, top]",
  schema: histogramSchema,
  sumsInBlocks: true,
  async plan(settings, context) {
    checkBins(settings, context);
    const roles = (["background", "signal", "observed"] as const).flatMap((role) =>
      [settings[role] ?? []]
        .flat()
        .map((name) => context.input<Sample>(name))
        .flatMap((sample) => (role === "background" ? byProcess([sample]) : sample))
        .map((sample) => ({ role, sample })),
    );
    if (roles.length === 0) context.problem([], "Name the samples to plot under signal, background or observed.");
    const twice = roles.find((one) =>
      roles.some((other) => other !== one && other.role === one.role && other.sample === one.sample),
    );
    if (twice) context.problem([twice.role], `"${twice.sample.name}" is listed twice. Remove one.`);
    const simulated = roles.filter(({ role }) => role !== "observed");
    const shapes = settings.shapes ?? (simulated.length > 0 && simulated.every(({ sample }) => !sample.normalised));
    for (const { role, sample } of shapes ? [] : simulated)
      await context.check([role], () => sample.requireNormalised());
    const hasCounts = roles.some(({ role, sample }) => role === "observed" && !sample.normalised);
    if (hasCounts && !shapes && simulated.length > 0 && context.luminosity().scale !== 1) {
      const fault = "Observed data were taken at the luminosity written in the notebook, and cannot follow another.";
      context.problem(["observed"], `${fault} For a projection, plot without them.`);
    }
    const { of, label = of, bins, range, overflow, magnify, log_x, log_y } = settings;
    await context.check(["of"], () => {
      for (const { sample } of roles) sample.checkReduced(of, { lists: true });
    });
    const binning = { of, bins, range, log: log_x };
    const samplesOf = (role: string): Sample[] => roles.flatMap((one) => (one.role === role ? one.sample : []));
    return {
      product: {
        of,
        label,
        log: log_x,
        signal: samplesOf("signal"),
        background: samplesOf("background"),
        observed: samplesOf("observed")[0],
        overflow,
        range: Array.isArray(bins) ? bins : range,
        isStated: bins !== undefined,
        edges: (work) => histogramEdges(binning, roles, work),
      },
      async run(run) {
        const histograms = await fillHistograms({ ...binning, shapes, overflow }, roles, run);
        return { label, ...histograms, shapes, magnify, log_x, log_y, warnings: [] };
      },
    };
  },
  report: reportHistogram,
});
