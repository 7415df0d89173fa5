// Samples beyond the number of terms are predicted by the others, which tests whether the polynomial holds.
import type { Numbers } from "../../events/columns.ts";
import { factorise, solveFactorised } from "../../numerics/cholesky.ts";
import { logGammaTail } from "../../numerics/gamma.ts";
import { zOfLogTail } from "../../numerics/normal.ts";
import { addOuterProduct, countBelow, dot, sum } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import { storedStep, withKey } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import { rounded } from "../../samples/normalisation.ts";
import type { Sample } from "../../samples/sample.ts";
import { groupBySharedEvents, type WeightedEvents } from "../pools.ts";
import { independentRows, invert } from "./basis.ts";
import { degreeOf, type Terms, termValues } from "./terms.ts";

interface BasisSample extends WeightedEvents {
  name: string;
  /** Its couplings. */
  point: number[];
  /** The factor from `weights` to expected events. */
  scale: number;
  /** The factor from the weights as written to expected events. Reweightings with one normalisation share it. */
  weightScale: number;
  /** Before any cut. */
  crossSectionFb?: number;
}

/** The chance that samples which do follow the polynomial are refused, if their errors are Gaussian. */
const FALSE_ALARM = 1e-6;
/** The relative error of a sample's own normalisation, which a generator integrates and a person rounds. */
const NORMALISATION_ERROR = 0.003;
/** The relative error that the rounding of stored weights may leave in a sum, and in single events. */
const [ROUNDING_OF_SUMS, ROUNDING_OF_EVENTS] = [2e-5, 1e-3];
/** New physics shows in the tails, so they have bins of their own. */
const QUANTILES = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98];
const VALUES_FOR_QUANTILES = 2000;
/** Many reweightings of many events are thinned to about this many products of weights. */
const MOST_PRODUCTS = 1e8;

const areEqual = (values: (number | undefined)[]): boolean =>
  values.every((value) => Math.abs(Number(value) / Number(values[0]) - 1) < 1e-9);

const shareNormalisation = (samples: BasisSample[]): boolean => areEqual(samples.map((one) => one.weightScale));

/** For each extra sample, the factors on all samples whose sum vanishes: itself, less its prediction. */
function contrastsOf(rows: number[][]): number[][] {
  const basis = independentRows(rows);
  const inverse = invert(basis.map((sample) => rows[sample]));
  return [...rows.keys()]
    .filter((extra) => !basis.includes(extra))
    .map((extra) =>
      rows.map((_, sample) =>
        basis.includes(sample) ? -dot(inverse[basis.indexOf(sample)], rows[extra]) : Number(sample === extra),
      ),
    );
}

function edgesOf(columns: Numbers[]): Float64Array {
  const some = columns.flatMap((values) => {
    const count = Math.min(values.length, VALUES_FOR_QUANTILES);
    return Array.from({ length: count }, (_, at) => values[Math.floor((at * values.length) / count)]);
  });
  const sorted = Float64Array.from(some.filter(Number.isFinite)).sort();
  return Float64Array.from(QUANTILES, (share) => sorted[Math.floor(share * sorted.length)] ?? 0);
}

/** The yields of some samples in one bin, and the lower triangle of their covariance. */
interface Bin {
  yields: Float64Array;
  covariance: Float64Array;
}

/**
 * The bins of one feature, with a last one for missing values, for samples that share their events. A bin that
 * happens to hold no heavy event understates its error, so each gets the variance of the heaviest event as well.
 */
function fill(group: BasisSample[], stride: number, feature?: { values: Numbers; edges: Float64Array }): Bin[] {
  const size = group.length;
  const bins = Array.from({ length: feature ? feature.edges.length + 2 : 1 }, () => ({
    yields: new Float64Array(size),
    covariance: new Float64Array(size * size),
  }));
  const [weights, heaviest] = [new Float64Array(size), new Float64Array(size)];
  let largest = 0;
  for (let event = 0; event < group[0].ids.length; event += stride) {
    const value = feature ? feature.values[event] : Number.NaN;
    const bin = bins[feature && !Number.isNaN(value) ? countBelow(feature.edges, value) : bins.length - 1];
    let total = 0;
    for (let sample = 0; sample < size; sample++) {
      weights[sample] = stride * group[sample].scale * group[sample].weights[event];
      bin.yields[sample] += weights[sample];
      total += Math.abs(weights[sample]);
    }
    addOuterProduct(bin.covariance, 1, weights);
    if (total <= largest) continue;
    largest = total;
    heaviest.set(weights);
  }
  for (const bin of bins) addOuterProduct(bin.covariance, 1, heaviest);
  return bins;
}

/** Samples that share their events, with their factors in each contrast and the errors of their normalisations. */
interface Group {
  samples: BasisSample[];
  contrasts: number[][];
  normalisationErrors: number[];
}

/** Adds what one group's statistical and rounding errors in a bin give to that bin's block of the covariance. */
function addBinErrors(total: Float64Array, size: number, start: number, { contrasts }: Group, bin: Bin): void {
  const count = bin.yields.length;
  const between = (one: number, other: number): number =>
    bin.covariance[Math.max(one, other) * count + Math.min(one, other)] +
    (one === other ? (ROUNDING_OF_SUMS * bin.yields[one]) ** 2 : 0);
  for (const [row, factors] of contrasts.entries()) {
    const product = factors.map((_, one) => sum(factors.map((factor, other) => factor * between(one, other))));
    for (let column = 0; column <= row; column++) {
      total[(start + row) * size + start + column] += dot(product, contrasts[column]);
    }
  }
}

/** ln p of the χ² of all contrasts in all bins. `filled` has the bins of each group. */
function logPOf(groups: Group[], filled: Bin[][]): number {
  const extras = groups[0].contrasts.length;
  const used = [...filled[0].keys()].filter((bin) => filled.some((own) => own[bin].yields.some(Boolean)));
  const size = extras * used.length;
  const [residuals, covariance] = [new Float64Array(size), new Float64Array(size * size)];
  for (const [index, group] of groups.entries()) {
    const bins = used.map((bin) => filled[index][bin]);
    for (const [at, bin] of bins.entries()) addBinErrors(covariance, size, at * extras, group, bin);
    for (const [sample, error] of group.normalisationErrors.entries()) {
      const terms = bins.flatMap(({ yields }) => group.contrasts.map((factors) => factors[sample] * yields[sample]));
      for (const [at, term] of terms.entries()) residuals[at] += term;
      addOuterProduct(covariance, error ** 2, terms);
    }
  }
  const solved = residuals.slice();
  factorise(covariance, size);
  solveFactorised(covariance, size, solved);
  return logGammaTail(size / 2, dot(residuals, solved) / 2);
}

/** Reweightings with one normalisation have no statistical error between them: each event obeys the polynomial. */
function missesInEvents({ samples, contrasts }: Group, stride: number): boolean {
  return contrasts.some((factors) => {
    let [missed, gross] = [0, 0];
    for (let event = 0; event < samples[0].ids.length; event += stride) {
      let residual = 0;
      for (let sample = 0; sample < samples.length; sample++) {
        const term = factors[sample] * samples[sample].scale * samples[sample].weights[event];
        residual += term;
        gross += Math.abs(term);
      }
      missed += Math.abs(residual);
    }
    return missed > ROUNDING_OF_EVENTS * gross;
  });
}

function groupsOf(samples: BasisSample[], contrasts: number[][]): Group[] {
  return groupBySharedEvents(samples).map((members, _, all) => {
    const own = members.map((sample) => samples[sample]);
    const isCommon = shareNormalisation(own);
    // A reweighting with a rate of its own does not follow the fluctuation of the events, as the others do.
    const errorOf = ({ weights }: BasisSample): number =>
      Math.hypot(NORMALISATION_ERROR, isCommon ? 0 : Math.sqrt(dot(weights, weights)) / (sum(weights) || 1));
    return {
      samples: own,
      contrasts: contrasts.map((factors) => members.map((sample) => factors[sample])),
      normalisationErrors: own.map((sample) => (isCommon && all.length === 1 ? 0 : errorOf(sample))),
    };
  });
}

/** Where the samples depart from the polynomial beyond their errors, if they do. */
function departureOf(groups: Group[], features: readonly string[]): string | undefined {
  const tests = features.length + 1;
  const strideOf = ({ samples }: Group): number =>
    samples.length === 1 ? 1 : Math.ceil((samples[0].ids.length * samples.length ** 2 * tests) / MOST_PRODUCTS);
  for (let feature = -1; feature < features.length; feature++) {
    const columns = feature < 0 ? undefined : groups.map(({ samples }) => samples[0].values[feature]);
    const edges = edgesOf(columns ?? []);
    const filled = groups.map((group, at) =>
      fill(group.samples, strideOf(group), columns && { values: columns[at], edges }),
    );
    const logP = logPOf(groups, filled);
    if (!(logP < Math.log(FALSE_ALARM / tests))) continue;
    const what = feature < 0 ? "their yields" : `their distributions of ${features[feature]}`;
    return `${what} miss it by ${Math.round(zOfLogTail(logP))} standard errors`;
  }
  const [first] = groups;
  const isExact = groups.length === 1 && shareNormalisation(first.samples);
  return isExact && missesInEvents(first, strideOf(first))
    ? "the weights of single events do not follow it"
    : undefined;
}

/** Scaling each reweighting to one rate removes how the rate depends on the couplings, and bends the shapes. */
function requireOwnRates(samples: BasisSample[]): void {
  if (shareNormalisation(samples)) return;
  const yields = samples.map(({ scale, weights }) => scale * sum(weights));
  const sameYield = areEqual(yields);
  if (!(sameYield || areEqual(samples.map((sample) => sample.crossSectionFb)))) return;
  throw new InputError(
    `${samples.map(({ name }) => `"${name}"`).join(", ")} are reweightings of the same events, and each is scaled ` +
      `back to the same ${sameYield ? "yield" : "cross-section"}, so the rate no longer depends on the couplings. ` +
      "Give the cross_section or yield to one sample with the generator_weight, and make the others with from and " +
      "a ratio of weights, as in weight: w_new / w.",
  );
}

/** `features` names the samples' `values`. */
function requirePolynomial(terms: Terms, samples: BasisSample[], features: readonly string[]): void {
  const contrasts = contrastsOf(samples.map(({ point }) => termValues(terms, point)));
  const groups = groupsOf(samples, contrasts);
  for (const group of groups) requireOwnRates(group.samples);
  const departure = contrasts.length > 0 && departureOf(groups, features);
  if (!departure) return;
  throw new InputError(
    `These ${samples.length} samples do not fit a polynomial of degree ${degreeOf(terms)} in the couplings: ${departure}. ` +
      "Raise the order, or list each coupling at every vertex where it acts. If those are right, check each " +
      "sample's couplings, cuts and normalisation.",
  );
}

export interface ClosureSamples {
  terms: Terms;
  samples: Sample[];
  /** The couplings of each sample. */
  points: number[][];
  features: string[];
}

const checked = storedStep("ratios/closure", async (basis: ClosureSamples, work: Work) => {
  const loaded: BasisSample[] = [];
  for (const [index, sample] of basis.samples.entries()) {
    loaded.push({
      ...(await sample.load(basis.features, work)),
      name: sample.name,
      scale: sample.scale,
      point: basis.points[index],
      weightScale: await sample.weightScale(work),
      crossSectionFb: await sample.crossSectionFb(work),
    });
  }
  requirePolynomial(basis.terms, loaded, basis.features);
  return true;
});

/** Throws an InputError unless the samples can be those of one polynomial. The luminosity has no bearing on that. */
export async function requireClosure(basis: ClosureSamples, work: Work): Promise<void> {
  const { terms, samples, points, features } = basis;
  const contents = samples.map(({ shape, scale, definition }) => [
    shape(features),
    rounded(scale / samples[0].scale),
    definition.normalisation.scaleFb,
  ]);
  await checked(withKey("ratios/basis", [terms, points, contents], { ...basis }), work);
}
