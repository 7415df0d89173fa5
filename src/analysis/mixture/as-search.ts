import { InputError } from "../../runtime/errors.ts";
import { combineModels } from "../../statistics/combine.ts";
import { withNormfactors } from "../../statistics/linear.ts";
import { type Channel, isSearch, isSignal, signalAndBackground, totalVariances } from "../../statistics/model.ts";
import type { Role } from "../bins/grid.ts";
import { holdsEnough } from "../bins/merging.ts";
import { regroup } from "../bins/sums.ts";
import { isObserved, type Region, SIGNAL_STRENGTH } from "../region.ts";

const NOT_LINEAR =
  "A limit or a significance needs yields that are. Use a fit, whose 95% interval is the limit on a coupling.";

function regrouped({ name, templates, observed, covariances }: Channel, borders: number[]): Channel {
  const joined = (values: number[]): number[] => regroup(values, borders);
  return {
    name,
    templates: templates.map((template) => ({
      name: template.name,
      yields: joined(template.yields),
      modifiers: template.modifiers.map((one) =>
        one.type === "histosys" ? { ...one, up: joined(one.up), down: joined(one.down) } : one,
      ),
    })),
    observed: observed && joined(observed),
    covariances: covariances?.map((pair) => ({ ...pair, values: joined(pair.values) })),
  };
}

/** Merges bins, from the signal's end, until each is sound. */
function bordersOf(
  yields: number[],
  variances: number[],
  isSound: (total: number, variance: number) => boolean,
): number[] {
  const holds = (from: number, to: number): boolean =>
    isSound(regroup(yields, [from, to])[0], regroup(variances, [from, to])[0]);
  const borders = [yields.length];
  for (let from = yields.length - 1; from > 0; from--) if (holds(from, borders[0])) borders.unshift(from);
  while (borders.length > 1 && !holds(0, borders[0])) borders.shift();
  return [0, ...borders];
}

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

function searchFor(poi: string, region: Region): Region {
  const linear = { ...withNormfactors(region.model, NOT_LINEAR), pois: [poi] };
  const variancesOf = (channel: Channel, role: Role): number[] =>
    totalVariances(
      channel,
      channel.templates.map((template) => Number(isSignal(linear, template) === (role === "signal"))),
    );
  const [fine] = linear.channels;
  // Data are compared with the templates within their errors. A projection trusts them, and so needs enough events.
  const isSound = isObserved(region) ? (total: number) => total >= 0 : holdsEnough;
  const channel = regrouped(
    fine,
    bordersOf(signalAndBackground(linear).background, variancesOf(fine, "background"), isSound),
  );
  const model = { ...linear, channels: [channel] };
  const totals = signalAndBackground(model);
  const relativeErrors = (role: Role): number[] =>
    variancesOf(channel, role).map((variance, bin) =>
      totals[role][bin] === 0 ? 0 : Math.sqrt(variance) / Math.abs(totals[role][bin]),
    );
  return {
    ...region,
    model,
    simulation: { signal: relativeErrors("signal"), background: relativeErrors("background") },
  };
}
