// How well a likelihood describes its data. Its own card says so, and so does every result that uses it.
import { InputError } from "../runtime/errors.ts";
import { storedStep } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import { Measurement } from "../statistics/fit/measurement.ts";
import { goodnessOfFit, isPoorFit } from "../statistics/goodness-of-fit.ts";
import type { BinnedModel } from "../statistics/model.ts";
import type { GoodnessOfFit, Pull } from "../statistics/results.ts";
import { isObserved, plainRegions, type Region } from "./region.ts";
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

/**
 * Undefined without data, and for a likelihood that cannot be fitted, which every fit of it reports. The efficient score
 * is blind to some faults that the plain score shows, so both are tested, and the worse p allows for the two looks.
 */
export async function goodnessOf(regions: Region[], work: Work): Promise<GoodnessOfFit | undefined> {
  const own = (isObserved(regions[0]) && (await judge(modelOf(regions), work))) || undefined;
  const plain = own && plainRegions(regions);
  const other = plain && (await judge(modelOf(plain), work));
  if (!(own && other)) return own;
  const worse = other.p < own.p ? other : own;
  return { ...worse, p: worse.p * (2 - worse.p) };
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
