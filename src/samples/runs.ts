// Files with their own cross-sections, as LHE files have, are runs of one process.
import { sum } from "../numerics/vectors.ts";
import type { Selection } from "./selection.ts";
import type { FileTotals } from "./selection-reader.ts";
import { hasFormatWeight } from "./weighting.ts";

/** Relative errors of a run's cross-section: where its header states none, and the least that is believed. */
const [UNSTATED_ERROR, LEAST_ERROR] = [0.02, 0.005];
const MOST_STANDARD_ERRORS = 5;
/** No understated error makes the runs of one process differ by this factor. */
const GROSS_RATIO = 2;

export interface Disagreement {
  message: string;
  isGross: boolean;
}

/** The header's, or that of the mean weight where the weights are so uneven that this is larger. */
function relativeErrorOf({ nominal, statedError = UNSTATED_ERROR }: FileTotals): number {
  const variance = nominal.sumOfSquares / nominal.sum ** 2 - 1 / nominal.events;
  return Math.sqrt(Math.max(statedError ** 2, LEAST_ERROR ** 2, variance));
}

/** Why these files cannot be runs of one process, if their cross-sections show that. */
export function disagreementOf(selection: Selection, files: FileTotals[]): Disagreement | undefined {
  if (!hasFormatWeight(selection.weighting, selection)) return undefined;
  const runs = files.flatMap((totals) => {
    const { crossSection, file } = totals;
    const fb = crossSection?.kind === "known" ? crossSection.fb : crossSection?.beforeMergingFb;
    return fb === undefined ? [] : { shown: selection.dataset.origins[file].shown, fb, error: relativeErrorOf(totals) };
  });
  let [pair, widest] = [runs.slice(0, 0), 0];
  for (const one of runs) {
    for (const other of runs) {
      const apart = Math.abs(Math.log(other.fb / one.fb));
      if (apart > Math.max(widest * (1 + 1e-9), MOST_STANDARD_ERRORS * Math.hypot(one.error, other.error))) {
        [pair, widest] = [[one, other], apart];
      }
    }
  }
  if (pair.length === 0) return undefined;
  const both = pair.map(({ shown, fb }) => `${shown} (${Number(fb.toPrecision(4))} fb)`).join(" and ");
  const remedy = "Make one sample of each process, and join them with from.";
  const message = `The cross-sections of ${both} differ far beyond their errors, so they are not one process. ${remedy}`;
  return { message, isGross: widest > Math.log(GROSS_RATIO) };
}

/** Why the files do not settle the sample's cross-section, and what to do. */
export function ambiguityOf(selection: Selection, files: FileTotals[]): string | undefined {
  const { dataset, sample, weighting } = selection;
  const remedy = `Give sample "${sample}" a cross_section or a yield.`;
  if (dataset.stated || !hasFormatWeight(weighting, selection)) {
    return `A file's own cross-section belongs to the nominal weights of the events in it. ${remedy}`;
  }
  for (const { crossSection, file, nominal } of files) {
    if (crossSection?.kind === "known" && crossSection.fb / nominal.sum > 0 && nominal.sum !== 0) continue;
    const why = crossSection?.kind === "ambiguous" ? crossSection.why : `its weights sum to ${nominal.sum}`;
    return `${dataset.origins[file].shown} does not settle its cross-section: ${why}. ${remedy}`;
  }
  const disagreement = disagreementOf(selection, files);
  if (!disagreement || disagreement.isGross) return disagreement?.message;
  return `${disagreement.message} If they are one after all, give sample "${sample}" its cross_section.`;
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
