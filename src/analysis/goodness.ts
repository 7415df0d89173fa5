// How well a likelihood describes its data. Its own card says so, and so does every result that uses it.

import { normalTail } from "../numerics/normal.ts";
import { InputError } from "../runtime/errors.ts";
import { storedStep } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import { Experiment } from "../statistics/experiment.ts";
import { Measurement } from "../statistics/fit/measurement.ts";
import { goodnessOfFit, isPoorFit } from "../statistics/goodness-of-fit.ts";
import { type BinnedModel, isSearch } from "../statistics/model.ts";
import { MU } from "../statistics/profile/layout.ts";
import type { Profile } from "../statistics/profile/profile.ts";
import type { GoodnessOfFit, Pull } from "../statistics/results.ts";
import { choiceOf, isObserved, plainRegions, type Region } from "./region.ts";
import { modelOf } from "./simulation-error.ts";

const judge = storedStep("analysis/goodness of fit", (model: BinnedModel, work: Work): GoodnessOfFit | null => {
  try {
    const measurement = new Measurement(model);
    const { likelihood } = measurement;
    // A signal strength starts at zero, where it stays if the region has no signal.
    const start = likelihood.layout.ranged.length > 0 ? likelihood.initial() : likelihood.initial(0);
    return goodnessOfFit(measurement, measurement.fit(likelihood.observedData() as Float64Array, start), work.seed);
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
});

/** The efficient score is not quite the best, which adds this share of its variance to that of the difference. */
const INEFFICIENCY = 0.1;

/**
 * Whether the two scores agree on μ. If the model holds, the variance of their difference is the difference of their
 * variances (Hausman's test). It shows a background that differs from the model in just the way that the efficient
 * score takes for a signal, which no test of the bins can tell. `gain` is the ratio of their errors.
 */
export function agreementOf(fits: Record<"efficient" | "plain", Profile>, gain: number): GoodnessOfFit {
  const { efficient, plain } = fits;
  const distance = Math.max(0, 2 * (plain.at(efficient.best.x[MU]).value - plain.best.value));
  const deviance = distance / (1 - (1 - INEFFICIENCY) / gain ** 2);
  return { p: 2 * normalTail(Math.sqrt(deviance)), deviance, degrees_of_freedom: 1, test: "agreement" };
}

const compare = storedStep(
  "analysis/agreement",
  ({ models, gain }: { models: BinnedModel[]; gain: number }): GoodnessOfFit | null => {
    try {
      const [efficient, plain] = models.map((model) => Experiment.of(model)?.observed);
      return efficient && plain ? agreementOf({ efficient, plain }, gain) : null;
    } catch (error) {
      if (error instanceof InputError) return null;
      throw error;
    }
  },
);

/** The worst of several tests, with the chance that any of them is as bad. */
export function worstOf(tests: GoodnessOfFit[]): GoodnessOfFit {
  const worst = tests.reduce((known, test) => (test.p < known.p ? test : known));
  return { ...worst, p: -Math.expm1(tests.length * Math.log1p(-worst.p)) };
}

/**
 * Undefined without data, and for a likelihood that cannot be fitted, which every fit of it reports. The efficient score
 * leans on the model more than the plain one does, so it must also pass in the plain score's bins, and agree with it.
 */
export async function goodnessOf(regions: Region[], work: Work): Promise<GoodnessOfFit | undefined> {
  const own = (isObserved(regions[0]) && (await judge(modelOf(regions), work))) || undefined;
  const plain = plainRegions(regions);
  if (!(own && plain)) return own;
  const models = [modelOf(regions), modelOf(plain)];
  const inPlainBins = await judge(models[1], work);
  const agreement = isSearch(models[0]) ? await compare({ models, gain: choiceOf(regions)?.gain ?? 1 }, work) : null;
  return worstOf(
    [own, inPlainBins && { ...inPlainBins, test: "plain" as const }, agreement].filter((one) => one !== null),
  );
}

export const describeP = ({ p }: GoodnessOfFit): string => (p < 1e-6 ? "p < 10⁻⁶" : `p = ${Number(p.toPrecision(2))}`);

export function poorFitWarnings(goodness?: GoodnessOfFit): string[] {
  if (!isPoorFit(goodness)) return [];
  return [
    `No values of the parameters describe these data well (goodness of fit ${describeP(goodness)}), so the result cannot be ` +
      "trusted. Look for a missing or mismodelled background, a wrong normalisation, or a systematic that is left out.",
  ];
}

/** Data that shrink a prior this far claim to know more than the measurement behind it. */
const SHRUNK = 1 / 3;
const MOST_NAMED = 5;

/** Data that outnumber the simulation rightly shrink its statistical errors, so those are left out. */
export function constraintWarnings(pulls: Pull[]): string[] {
  const shrunk = pulls.filter(
    ({ name, constraint = 1 }) => constraint > 0 && constraint < SHRUNK && !/_simulation(\[\d+\])?$/.test(name),
  );
  if (shrunk.length === 0) return [];
  const named = shrunk
    .slice(0, MOST_NAMED)
    .map(({ name, constraint = 1 }) => `"${name}" to ${Math.round(100 * constraint)}%`);
  const others = shrunk.length > MOST_NAMED ? ` and ${shrunk.length - MOST_NAMED} more` : "";
  return [
    `The data shrink the error of ${named.join(", ")}${others} of the prior's. That is right only if one parameter ` +
      "truly describes the effect in every bin, and its variations are not noise. Otherwise split it, or simulate more.",
  ];
}
