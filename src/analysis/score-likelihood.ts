import type { Classifier } from "../learning/classifier/classifier.ts";
import type { Scorer } from "../learning/classifier/scorer.ts";
import { sum } from "../numerics/vectors.ts";
import { keyOf } from "../runtime/hash.ts";
import { unkeyed } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import type { Sample } from "../samples/sample.ts";
import { baselinesAt } from "./baselines/baselines.ts";
import { baselineShapes } from "./baselines/shapes.ts";
import type { Likelihood } from "./likelihood.ts";
import { rescaled } from "./region.ts";
import type { Locate } from "./templates/fill.ts";
import { dataView, processesOf, requireYields } from "./templates/processes.ts";
import { type Density, scoreRegion } from "./templates/score-region.ts";
import { type Systematic, withFlatSystematics } from "./templates/systematics.ts";
import { inTurn } from "./templates/views.ts";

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

async function crossSectionOf(samples: Sample[], work: Work): Promise<number | undefined> {
  const each = await inTurn(samples, (sample) => sample.crossSectionFb(work));
  return each.every((fb) => fb !== undefined) ? sum(each) : undefined;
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
  const { reseeded } = scorer;
  return {
    parts: [{ name, eventsKey, views: views.background.concat(observed ?? []) }],
    observed: observed !== undefined,
    crossSectionFb: (work) => crossSectionOf(classifier.signal, work),
    async regions(work) {
      await requireYields([...classifier.signal, ...classifier.background], systematics, work);
      const shapes = await at(["classifier"], () =>
        scoreRegion({ name, scorer, density, ...processes, observed, at: unkeyed(at) }, work),
      );
      return [{ ...withFlatSystematics(rescaled(shapes, units), systematics), profiled }];
    },
    async baselines(mu, work) {
      const shapes = await baselineShapes({ scorer, exact: classifier.exact, ...views }, work);
      return baselinesAt(shapes, { ...units, signal: mu * units.signal });
    },
    reseeded: reseeded && ((replica) => scoreLikelihood(search, reseeded(replica))),
  };
}
