import type { Classifier } from "../learning/classifier/classifier.ts";
import type { Scorer } from "../learning/classifier/scorer.ts";
import { keyOf } from "../runtime/hash.ts";
import { unkeyed } from "../runtime/step.ts";
import { crossSectionFbOf } from "../samples/cross-section.ts";
import type { Sample } from "../samples/sample.ts";
import { emptiedWarnings } from "../samples/summary.ts";
import { baselinesAt } from "./baselines/baselines.ts";
import { baselineShapes } from "./baselines/shapes.ts";
import type { Likelihood } from "./likelihood.ts";
import { rescaled } from "./region.ts";
import type { Locate } from "./templates/fill.ts";
import { dataView, processesOf, requireYields } from "./templates/processes.ts";
import { type Density, scoreRegion } from "./templates/score-region.ts";
import { type Systematic, withFlatSystematics } from "./templates/systematics.ts";
import { fixedScoreWarnings, idleWarnings } from "./warnings.ts";

/** A search in the score of a classifier. */
export interface ScoreSearch {
  name: string;
  classifier: Classifier;
  density: Density;
  cut?: string;
  systematics: Systematic[];
  observed?: Sample;
  /** Whether the simulation's statistical error is profiled without observed data too. */
  profiled?: boolean;
  at: Locate;
}

export function scoreLikelihood(search: ScoreSearch, scorer: Scorer = search.classifier.scorer): Likelihood {
  const { name, classifier, density, cut, systematics, profiled, at } = search;
  const [signal, background] = [classifier.signal, classifier.background].map((all) => processesOf(all, search));
  const units = { signal: signal.unit, background: background.unit };
  const processes = { signal: signal.processes, background: background.processes };
  const observed = search.observed && dataView(search.observed, cut);
  const views = {
    signal: processes.signal.map(({ nominal }) => nominal),
    background: processes.background.map(({ nominal }) => nominal),
  };
  const eventsKey = keyOf(classifier.background.map((sample) => sample.name).sort(), cut);
  const samples = [...classifier.signal, ...classifier.background, search.observed ?? []]
    .flat()
    .map((sample) => ({ sample, cut, isData: sample === search.observed }));
  const { reseeded } = scorer;
  return {
    parts: [{ name, eventsKey, samples }],
    observed: observed !== undefined,
    crossSectionFb: (work) => crossSectionFbOf(classifier.signal, work),
    async regions(work) {
      await requireYields([...classifier.signal, ...classifier.background], systematics, work);
      const shapes = await at(["classifier"], () =>
        scoreRegion({ name, scorer, density, ...processes, observed, at: unkeyed(at) }, work),
      );
      const region = withFlatSystematics(rescaled(shapes, units), systematics);
      const warnings = [
        ...(region.warnings ?? []),
        ...(await emptiedWarnings([...classifier.signal, ...classifier.background], work)),
        ...idleWarnings(region, systematics),
        ...fixedScoreWarnings(region, systematics, classifier),
      ];
      return [{ ...region, warnings, profiled }];
    },
    async baselines(mu, work) {
      const shapes = await baselineShapes({ scorer, exact: classifier.exact, ...views }, work);
      return baselinesAt(shapes, { ...units, signal: mu * units.signal });
    },
    reseeded: reseeded && ((replica) => scoreLikelihood(search, reseeded(replica))),
  };
}
