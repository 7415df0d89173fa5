// Files with their own cross-sections, as LHE files have, are runs of one process.
import { sum } from "../numerics/vectors.ts";
import type { Dataset } from "./dataset.ts";
import type { FileTotals } from "./selection-reader.ts";

/** Relative errors of a run's cross-section: where its header states none, and the least that is believed. */
const [UNSTATED_ERROR, LEAST_ERROR] = [0.02, 0.005];
const MOST_STANDARD_ERRORS = 5;

/** The header's, or that of the mean weight where the weights are so uneven that this is larger. */
function relativeErrorOf({ nominal, statedError = UNSTATED_ERROR }: FileTotals): number {
  const variance = nominal.sumOfSquares / nominal.sum ** 2 - 1 / nominal.events;
  return Math.sqrt(Math.max(statedError ** 2, LEAST_ERROR ** 2, variance));
}

/** Why these files cannot be runs of one process, if their cross-sections show that. */
export function disagreementOf({ origins }: Dataset, files: FileTotals[]): string | undefined {
  const runs = files.flatMap((totals) => {
    if (totals.crossSection?.kind !== "known") return [];
    return { shown: origins[totals.file].shown, fb: totals.crossSection.fb, error: relativeErrorOf(totals) };
  });
  for (const one of runs) {
    const other = runs.find(
      ({ fb, error }) => Math.abs(Math.log(fb / one.fb)) > MOST_STANDARD_ERRORS * Math.hypot(error, one.error),
    );
    if (!other) continue;
    const both = [one, other].map(({ shown, fb }) => `${shown} (${Number(fb.toPrecision(4))} fb)`).join(" and ");
    const remedy = "Make one sample of each process, and join them with from.";
    return `The cross-sections of ${both} differ far beyond their errors, so they are not one process. ${remedy}`;
  }
  return undefined;
}

/** Why the files do not settle the sample's cross-section, and what to do. */
export function ambiguityOf(name: string, dataset: Dataset, files: FileTotals[]): string | undefined {
  for (const { crossSection, file, nominal } of files) {
    if (crossSection?.kind === "known" && crossSection.fb / nominal.sum > 0 && nominal.sum !== 0) continue;
    const why = crossSection?.kind === "ambiguous" ? crossSection.why : `its weights sum to ${nominal.sum}`;
    const remedy = `Give sample "${name}" a cross_section or a yield.`;
    return `${dataset.origins[file].shown} does not settle its cross-section: ${why}. ${remedy}`;
  }
  const disagreement = disagreementOf(dataset, files);
  return disagreement && `${disagreement} If they are one after all, give sample "${name}" its cross_section.`;
}

/**
 * For each file, the factor from its weights to femtobarns. Each run's weights are made to sum to its cross-section,
 * and the runs are averaged by their numbers of events.
 */
export function runFactors(files: FileTotals[]): number[] {
  const events = sum(files.map(({ nominal }) => nominal.events));
  return files.map(({ crossSection, nominal }) =>
    crossSection?.kind === "known" ? ((crossSection.fb / nominal.sum) * nominal.events) / events : Number.NaN,
  );
}
