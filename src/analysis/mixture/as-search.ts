import { InputError } from "../../runtime/errors.ts";
import { combineModels } from "../../statistics/combine.ts";
import { withNormfactors } from "../../statistics/linear.ts";
import {
  type BinnedModel,
  type Channel,
  isSearch,
  isSignal,
  signalAndBackground,
  totalVariances,
} from "../../statistics/model.ts";
import type { Role } from "../bins/grid.ts";
import { bordersOf, holdsEnough, regrouped } from "../bins/merging.ts";
import { isObserved, type Region, SIGNAL_STRENGTH } from "../region.ts";

const NOT_LINEAR =
  "A limit or a significance needs yields that are. Use a fit, whose 95% interval is the limit on a coupling.";

/** Below this share of the data's variance, the shape of the simulation's error hardly matters. */
const MINOR_VARIANCE = 0.25;

/**
 * The Gaussian error of a few simulated events understates how far above them the truth may lie, so their downward
 * fluctuation passes for a signal. A bin needs enough of them, unless the data's own fluctuation is much the larger.
 */
const isFitForData = (total: number, variance: number): boolean =>
  total >= 0 && (variance <= MINOR_VARIANCE * total || holdsEnough(total, variance));

/** The parameter to test as μ: the only one, or else the one called mu or that a search has for its strength. */
function testedIn(regions: readonly Region[]): string {
  const { pois } = combineModels([...regions]);
  const searches = regions.filter(({ model }) => isSearch(model));
  const strengths = [SIGNAL_STRENGTH, ...searches.map(({ model }) => model.pois[0])];
  const poi = pois.length === 1 ? pois[0] : strengths.find((name) => pois.includes(name));
  if (poi === undefined) {
    throw new InputError(
      `The likelihood has the parameters ${pois.join(", ")}. Call the one to be tested "mu", or use a fit.`,
    );
  }
  const hasFactor = ({ templates }: Channel): boolean =>
    templates.some(({ modifiers }) => modifiers.some(({ name }) => name === poi));
  const sharing = searches.find(({ model }) => model.pois[0] !== poi && model.channels.some(hasFactor));
  if (!sharing) return poi;
  throw new InputError(
    `"${poi}" would be tested as μ, but it is also a systematic of "${sharing.name}". Rename that, or use a fit.`,
  );
}

/**
 * Regions whose mixtures are linear in a parameter, as a search with that parameter for its μ. It is chosen for all of
 * them together, so a mixture that lacks it is a control region. The other parameters are profiled.
 */
export function asSearch(regions: readonly Region[]): Region[] {
  if (regions.every(({ model }) => isSearch(model))) return [...regions];
  const poi = testedIn(regions);
  return regions.map((region) => (isSearch(region.model) ? region : searchFor(poi, region)));
}

/** The regions in the bins that a limit uses, with their parameters as they are. If there is no such limit, unchanged. */
export function inSearchBins(regions: readonly Region[]): Region[] {
  if (regions.every(({ model }) => isSearch(model))) return [...regions];
  try {
    const poi = testedIn(regions);
    return regions.map((region) => (isSearch(region.model) ? region : mergedFor(poi, region)));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [...regions];
  }
}

const linearIn = (poi: string, { model }: Region): BinnedModel => ({
  ...withNormfactors(model, NOT_LINEAR),
  pois: [poi],
});

function variancesOf(model: BinnedModel, role: Role): number[] {
  const [channel] = model.channels;
  const factors = channel.templates.map((template) => Number(isSignal(model, template) === (role === "signal")));
  return totalVariances(channel, factors);
}

function mergedFor(poi: string, region: Region): Region {
  const linear = linearIn(poi, region);
  const isSound = isObserved(region) ? isFitForData : holdsEnough;
  const borders = bordersOf(signalAndBackground(linear).background, variancesOf(linear, "background"), isSound);
  return { ...region, model: { ...region.model, channels: [regrouped(region.model.channels[0], borders)] } };
}

function searchFor(poi: string, region: Region): Region {
  const model = linearIn(poi, mergedFor(poi, region));
  const totals = signalAndBackground(model);
  const relativeErrors = (role: Role): number[] =>
    variancesOf(model, role).map((variance, bin) =>
      totals[role][bin] === 0 ? 0 : Math.sqrt(variance) / Math.abs(totals[role][bin]),
    );
  return {
    ...region,
    model,
    simulation: { signal: relativeErrors("signal"), background: relativeErrors("background") },
  };
}
