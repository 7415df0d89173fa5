// The cross-section that a limit on σ × BR refers to.
import type { Work } from "../runtime/work.ts";
import { rounded } from "./normalisation.ts";
import type { Sample } from "./sample.ts";
import type { Selection } from "./selection.ts";
import { byOrigin, sumOfWeightsOf, totalOverFiles, type WeighedSelection } from "./sum-of-weights.ts";
import { weigh } from "./weighing.ts";

/** What each file's generated events weigh. A skim has lost the events that a reweighted sum would need. */
function generatedWeights(weighed: WeighedSelection): number[] {
  const { sums, isSkimmed } = sumOfWeightsOf(weighed);
  if (!weighed.files.some(({ reweighted }) => reweighted)) return sums;
  return byOrigin(weighed, ({ reweighted }) => (isSkimmed ? Number.NaN : Number(reweighted?.sum)));
}

/**
 * That of these samples together, before any cut and with K-factors. A reweighting by the generator's own weights
 * changes it, and a scale factor does not. Selections from one process count its cross-section once.
 */
export async function crossSectionFbOf(samples: Pick<Sample, "definition">[], work: Work): Promise<number | undefined> {
  const parts: { selection: Selection; values: number[] }[] = [];
  for (const { definition } of samples) {
    const { scaleFb } = definition.normalisation;
    if (scaleFb === undefined) return undefined;
    const { selections, ambiguity } = await weigh(definition, work);
    if (ambiguity) return undefined;
    for (const weighed of selections) {
      const values = generatedWeights(weighed).map((total, file) => scaleFb * weighed.factors[file] * total);
      parts.push({ selection: weighed.selection, values });
    }
  }
  const fb = totalOverFiles(parts) ?? Number.NaN;
  return Number.isFinite(fb) ? rounded(fb) : undefined;
}
