import { type HistogramSource, histogramLikelihood } from "../../analysis/histogram/likelihood.ts";
import type { Likelihood } from "../../analysis/likelihood.ts";
import { InputError, unknownName } from "../../runtime/errors.ts";
import { byProcess, type Sample } from "../../samples/sample.ts";
import type { PlanContext } from "../card.ts";
import { checkSamples, planSystematics } from "../systematics/plan.ts";
import type { LikelihoodSettings } from "./schema.ts";

/** A histogram draws its signals as alternatives, so they are added up only on request. */
function signalsOf(source: string, { signal }: HistogramSource, chosen?: string[]): Sample[] {
  const names = signal.map(({ name }) => name);
  if (!chosen && signal.length > 1) {
    throw new InputError(
      `Histogram "${source}" has several signals. Name the one to test, as in "signal: ${names[0]}", or list those ` +
        "that add up.",
    );
  }
  const unknown = chosen?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw unknownName(`"${unknown}" is not a signal of histogram "${source}".`, unknown, names);
  return byProcess(signal.filter(({ name }) => chosen?.includes(name) ?? true));
}

export async function fromHistogram(
  source: string,
  settings: LikelihoodSettings,
  context: PlanContext,
): Promise<Likelihood> {
  const { cut, profile_simulation: profiled } = settings;
  const { name, at } = context;
  const histogram = context.input<HistogramSource>(source);
  const { background, of } = histogram;
  const signal = await at([settings.signal ? "signal" : "histogram"], () =>
    signalsOf(source, histogram, settings.signal),
  );
  if (background.length === 0) {
    context.problem(["histogram"], `Histogram "${source}" has no background. List its samples under "background".`);
  }
  const twice = signal.find((sample) => background.includes(sample));
  if (twice) context.problem(["histogram"], `"${twice.name}" is both a signal and a background. Keep it as one.`);
  const observed = settings.observed === undefined ? histogram.observed : context.input<Sample>(settings.observed);
  const simulated = [...signal, ...background];
  const names = { signal: signal.map((one) => one.name), background: background.map((one) => one.name) };
  const systematics = await planSystematics(settings, names, context, simulated);
  // Two entries of one event would be taken for independent counts.
  const checkBinning = (sample: Sample): void => sample.checkReduced(of);
  await checkSamples({ source: "histogram", simulated, observed, cut, systematics }, checkBinning, context);
  return histogramLikelihood({ name, histogram, signal, background, cut, systematics, observed, profiled, at });
}
