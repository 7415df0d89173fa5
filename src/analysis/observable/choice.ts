// Gives channels the efficient score where that does better than the plain one. Data take no part in the choice.
import { findPositiveRoot } from "../../numerics/roots.ts";
import { InputError } from "../../runtime/errors.ts";
import { storedStep } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import { asymptoticDiscovery } from "../../statistics/asymptotic.ts";
import { Experiment } from "../../statistics/experiment.ts";
import { type BinnedModel, isSearch } from "../../statistics/model.ts";
import type { Candidate } from "../likelihood.ts";
import { type ObservableChoice, type Region, withoutData } from "../region.ts";
import { modelOf, profilesSimulation } from "../simulation-error.ts";
import { inTurn } from "../templates/views.ts";
import type { Steering } from "./efficient-score.ts";
import { withFeatureTest } from "./feature-test.ts";
import { binnedInformation, mimickingValues, type NuisanceInformation } from "./information.ts";

/** The median 95% CLs limit is where the exclusion significance reaches this. */
const EXCLUDED = 1.96;

/** Runs some fits, and gives nothing for a model that cannot be fitted, such as one that awaits its control region. */
function fitted(model: BinnedModel, measure: (experiment: Experiment) => number | undefined): number | null {
  try {
    const experiment = Experiment.of(model);
    return (experiment && measure(experiment)) ?? null;
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

const expectedLimit = storedStep("analysis/expected limit", (model: BinnedModel) =>
  fitted(model, (experiment) => {
    const shortfall = (mu: number): number => Math.sqrt(experiment.asimov(0).statistic(mu)) - EXCLUDED;
    return findPositiveRoot(shortfall, EXCLUDED * experiment.scale, 1e-4, experiment.mostMu);
  }),
);

const expectedDiscovery = storedStep(
  "analysis/expected discovery",
  ({ model, mu }: { model: BinnedModel; mu: number }) =>
    fitted(model, (experiment) => asymptoticDiscovery(experiment, mu)),
);

const blindModel = (regions: Region[], profiled = profilesSimulation): BinnedModel =>
  modelOf(regions.map((region) => ({ ...withoutData(region), profiled: profiled(region) })));

/** A score is best midway between the two hypotheses, so for a signal of about half the limit. */
const DESIGN_SHARE = 0.5;
/** A smaller gain may be the noise of the simulation, and does not repay a less familiar observable. */
export const LEAST_GAIN = 1.01;
/** The two are compared for a discovery of this many times the limit, which is about 4σ. */
const DISCOVERED = 2;

function meanOf(folds: NuisanceInformation[]): NuisanceInformation[] {
  const share = (values: number[]): number[] => values.map((value) => value / folds.length);
  return folds.map(({ names, matrix, overlaps }) => ({ names, matrix: matrix.map(share), overlaps: share(overlaps) }));
}

/** Each channel's score allows for what the others measure. Their events are not its own, so all their folds count. */
async function efficientRegions(candidates: Candidate[], mu: number, work: Work): Promise<Region[]> {
  const steerings = await inTurn(candidates, async ({ efficient }) => efficient?.steering(mu, work));
  const known = candidates.map(({ plain }, at) =>
    steerings[at] ? meanOf((steerings[at] as Steering).information) : binnedInformation(plain.model, mu),
  );
  const modifiers = candidates.flatMap(({ plain }) =>
    plain.model.channels.flatMap(({ templates }) => templates.flatMap((template) => template.modifiers)),
  );
  const free = new Set(modifiers.filter(({ type }) => type === "normfactor").map(({ name }) => name));
  return inTurn([...candidates.entries()], async ([at, { plain, efficient }]) => {
    const others = known.filter((_, other) => other !== at).flat();
    const steering = steerings[at];
    const observable = steering?.observable(steering.information.map((own) => mimickingValues([own, ...others], free)));
    return observable && efficient ? efficient.region(observable, work) : plain;
  });
}

/** Every event is scored by models that have not seen it, so neither observable is judged on its training events. */
async function isBetter(
  both: Region[][],
  { limit, gain }: { limit: number; gain: number },
  work: Work,
): Promise<boolean> {
  const mu = DISCOVERED * limit;
  const discoveries = await inTurn(both, (regions) => expectedDiscovery({ model: blindModel(regions), mu }, work));
  const gains = [gain, (discoveries[0] ?? 0) / (discoveries[1] ?? 0)];
  if (!(Math.min(...gains) >= 1 && Math.max(...gains) >= LEAST_GAIN)) return false;
  // Fluctuations of the templates pass for information in a projection, but not once their error is profiled.
  const supported = await inTurn(both, (regions) =>
    expectedLimit(
      blindModel(regions, () => true),
      work,
    ),
  );
  return (supported[0] ?? Infinity) <= (supported[1] ?? Infinity);
}

/** The regions of some channels that are fitted together. */
export async function chooseObservables(candidates: Candidate[], work: Work): Promise<Region[]> {
  const plain = candidates.map((candidate) => candidate.plain);
  if (!candidates.some(({ efficient }) => efficient)) return plain;
  if (!plain.every(({ model }) => isSearch(model))) {
    return (
      await inTurn(candidates, (one) => (one.efficient ? chooseObservables([one], work) : Promise.resolve([one.plain])))
    ).flat();
  }
  const plainLimit = await expectedLimit(blindModel(plain), work);
  const projected = await expectedLimit(
    blindModel(plain, () => false),
    work,
  );
  if (plainLimit === null || projected === null) return plain;
  const efficient = await efficientRegions(candidates, DESIGN_SHARE * projected, work);
  const limit = await expectedLimit(blindModel(efficient), work);
  const gain = limit === null ? 0 : plainLimit / limit;
  const isChosen = limit !== null && (await isBetter([efficient, plain], { limit, gain }, work));
  const observable: ObservableChoice = { chosen: isChosen ? "efficient" : "plain", gain };
  return inTurn([...plain.entries()], async ([at, own]) => {
    if (efficient[at] === own) return own;
    if (!isChosen) return { ...own, observable };
    return withFeatureTest({ ...efficient[at], observable, plain: own }, candidates[at].efficient?.tested, work);
  });
}
