// Individual fits, of one coupling of a morphing at a time with the others held at zero.
import type { Range } from "../../ratios/region.ts";
import { InputError } from "../../runtime/errors.ts";
import { hull, type ParameterProfile } from "../../statistics/fit/intervals.ts";
import { Measurement } from "../../statistics/fit/measurement.ts";
import { withoutTermsIn } from "../../statistics/polynomial-terms.ts";

type Stretches = Pick<ParameterProfile, "inner" | "outer" | "critical">;

export interface IndividualFit extends Stretches {
  best: number;
  /** 68% and 95%, from the lowest value allowed to the highest. `inner` and `outer` have any gaps. */
  interval: Range;
  interval95: Range;
}

export const individualFit = (best: number, { inner, outer, critical }: Stretches): IndividualFit => ({
  best,
  interval: hull(inner),
  interval95: hull(outer),
  inner,
  outer,
  ...(critical && { critical }),
});

export const couplingsIn = ({ model }: Measurement): string[] => [
  ...new Set(
    Object.values(model.parameterisations ?? {}).flatMap(({ formula, parameters }) =>
      formula.kind === "morphing" ? parameters : [],
    ),
  ),
];

/** A measurement of the same data without the templates that these parameters, being zero, leave out. */
function smallerThan(whole: Measurement, zeros: string[]): Measurement {
  const { model, likelihood, fitter } = whole;
  const reduced = likelihood.offsets ? model : withoutTermsIn(model, zeros);
  if (reduced === model) return whole;
  const smaller = new Measurement(reduced, { bounds: fitter.bounds });
  const namesIn = (one: Measurement): string =>
    JSON.stringify(one.likelihood.layout.parameters.map(({ name }) => name));
  return namesIn(smaller) === namesIn(whole) && smaller.likelihood.layout.dataSize === likelihood.layout.dataSize
    ? smaller
    : whole;
}

/** Runs a fit for each coupling, with the others held at zero. One for which that is impossible is left out. */
export async function forEachAlone(
  whole: Measurement,
  fitAlone: (name: string, measurement: Measurement) => Promise<IndividualFit> | IndividualFit,
): Promise<Record<string, IndividualFit>> {
  const names = couplingsIn(whole);
  const fits: [string, IndividualFit][] = [];
  for (const name of names) {
    const others = names.filter((other) => other !== name);
    const places = others.map((other) => whole.likelihood.layout.indexOf(other));
    const [below, above] = [whole.fitter.bounds.lower.slice(), whole.fitter.bounds.upper.slice()];
    if (places.some((place) => below[place] > 0 || above[place] < 0)) continue;
    try {
      const measurement = smallerThan(whole, others);
      for (const place of places) measurement.fitter.bounds.lower[place] = measurement.fitter.bounds.upper[place] = 0;
      fits.push([name, await fitAlone(name, measurement)]);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    } finally {
      whole.fitter.bounds.lower.set(below);
      whole.fitter.bounds.upper.set(above);
    }
  }
  return Object.fromEntries(fits);
}
