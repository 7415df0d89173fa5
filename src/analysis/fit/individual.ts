// Individual fits, of one coupling of a morphing at a time with the others held at zero.
import type { Range } from "../../ratios/region.ts";
import { InputError } from "../../runtime/errors.ts";
import { hull, type ParameterProfile } from "../../statistics/fit/intervals.ts";
import type { Measurement } from "../../statistics/fit/measurement.ts";

export interface IndividualFit extends Pick<ParameterProfile, "inner" | "outer" | "critical"> {
  best: number;
  /** 68% and 95%, from the lowest value allowed to the highest. `inner` and `outer` have any gaps. */
  interval: Range;
  interval95: Range;
}

export const individualFit = (best: number, { inner, outer, critical }: ParameterProfile): IndividualFit => ({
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

/** Runs a fit for each coupling, with the others held at zero. One for which that is impossible is left out. */
export async function forEachAlone(
  measurement: Measurement,
  fitAlone: (name: string) => Promise<IndividualFit> | IndividualFit,
): Promise<Record<string, IndividualFit>> {
  const { lower, upper } = measurement.fitter.bounds;
  const [below, above] = [lower.slice(), upper.slice()];
  const names = couplingsIn(measurement);
  const fits: [string, IndividualFit][] = [];
  for (const name of names) {
    const others = names.filter((other) => other !== name).map((other) => measurement.likelihood.layout.indexOf(other));
    if (others.some((other) => lower[other] > 0 || upper[other] < 0)) continue;
    for (const other of others) lower[other] = upper[other] = 0;
    try {
      fits.push([name, await fitAlone(name)]);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    } finally {
      lower.set(below);
      upper.set(above);
    }
  }
  return Object.fromEntries(fits);
}
