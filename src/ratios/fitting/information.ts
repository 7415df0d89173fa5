import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { addOuterProduct, addScaled, dot, sum } from "../../numerics/vectors.ts";
import { type Amounts, scaledTo, slopesOf } from "../amounts.ts";
import { nearestToZero, type Range, spreadToEdges } from "../region.ts";
import type { Sketch } from "../shares.ts";
import { predict, type Templates } from "./templates.ts";

/** Where the parts of a density cancel to less than this share, what is left is more noise than information. */
const LEAST_SURVIVAL = 0.02;
/** A cell is credited with little information until it holds this many effective simulated events. */
const FEW_EVENTS = 5;
/** A combination of parameters with less than this share of the best one's information does not change the shape. */
const BLIND = 1e-6;
/** The simulation cannot resolve a direction if its noise adds much more than this share to each cell. */
const NOISY = 1e-3;

/** The mixture at one point of the parameters. */
interface Probe {
  /** The components' fractions, and the least that they are allowed to cancel to. */
  fractions: Float64Array;
  least: Float64Array;
  /** The probability that `FEW_EVENTS` simulated events stand for. */
  floor: number;
  /** The fractions' derivatives along independent combinations of parameters, each scaled to unit information. */
  slopes: Float64Array[];
}

/**
 * The Fisher information on the parameters in the probability of one cell, as a share of that in all events' learned
 * ratios, and averaged over points of the fit region. A cell is given as its probability under each component.
 */
export class Information {
  /** What the fluctuation of the simulation would add to any cell. */
  readonly noise: number;
  readonly #probes: Probe[];

  /** `whole` is the templates of one cell that holds every event. */
  constructor(sketch: Sketch, whole: Templates, amounts: Amounts, ranges: readonly Range[]) {
    const fractionsAt = scaledTo(1, amounts);
    const variance = (factors: ArrayLike<number>): number => predict(whole, Array.from(factors)).variances[0];
    const points = [nearestToZero(ranges), ...spreadToEdges(ranges, Math.min(16, 4 + 3 * ranges.length))];
    this.#probes = points
      .filter((point) => fractionsAt(point).every(Number.isFinite))
      .map((point) => {
        const fractions = Float64Array.from(fractionsAt(point));
        const slopes = slopesOf(fractionsAt, point, ranges).map((slope, at) =>
          Float64Array.from(slope, (value) => value * (ranges[at][1] - ranges[at][0])),
        );
        const least = fractions.map((fraction) => LEAST_SURVIVAL * Math.abs(fraction));
        return whiten({ fractions, least, floor: FEW_EVENTS * variance(fractions), slopes }, sketch);
      });
    // Neither a point at which much cancels, nor a direction that is mostly noise, may decide the cells of the others.
    const worths = this.#probes.map(({ fractions, slopes }) =>
      slopes.map((slope) => sum(fractions.map(Math.abs)) ** -2 / (1 + variance(slope) / NOISY)),
    );
    const total = sum(worths.flat());
    for (const [at, probe] of this.#probes.entries()) {
      probe.slopes = probe.slopes.map((slope, axis) =>
        slope.map((value) => value * Math.sqrt(worths[at][axis] / total)),
      );
    }
    this.noise = sum(this.#probes.flatMap(({ slopes }) => slopes.map(variance)));
  }

  of(cell: Float64Array): number {
    let total = 0;
    for (const probe of this.#probes) {
      const probability = dot(densityWeights(probe, cell), cell) + probe.floor;
      for (const slope of probe.slopes) total += dot(slope, cell) ** 2 / probability;
    }
    return total;
  }

  gradient(cell: Float64Array): Float64Array {
    const gradient = new Float64Array(cell.length);
    for (const probe of this.#probes) {
      const weights = densityWeights(probe, cell);
      const probability = dot(weights, cell) + probe.floor;
      for (const slope of probe.slopes) {
        const score = dot(slope, cell) / probability;
        addScaled(gradient, 2 * score, slope);
        addScaled(gradient, -score * score, weights);
      }
    }
    return gradient;
  }
}

const densityWeights = ({ fractions, least }: Probe, cell: Float64Array): Float64Array =>
  dot(fractions, cell) > dot(least, cell) ? fractions : least;

/** Turns the slopes to the principal axes of the information, so that a weakly measured one gets equal care. */
function whiten(probe: Probe, { shares, weights }: Sketch): Probe {
  const [size, parameters] = [probe.fractions.length, probe.slopes.length];
  const [fisher, event, scores] = [parameters ** 2, size, parameters].map((length) => new Float64Array(length));
  for (let at = 0; at < weights.length; at++) {
    for (let k = 0; k < size; k++) event[k] = shares[at * size + k];
    for (let parameter = 0; parameter < parameters; parameter++)
      scores[parameter] = dot(probe.slopes[parameter], event);
    addOuterProduct(fisher, weights[at] / (dot(densityWeights(probe, event), event) + probe.floor), scores);
  }
  const axes = new EigenvalueDecomposition(Matrix.from1DArray(parameters, parameters, fisher), {
    assumeSymmetric: true,
  });
  const strengths = axes.realEigenvalues;
  const slopes = strengths.flatMap((strength, axis) => {
    if (!(strength > BLIND * Math.max(...strengths, BLIND))) return [];
    const slope = new Float64Array(size);
    for (const [parameter, share] of axes.eigenvectorMatrix.getColumn(axis).entries()) {
      addScaled(slope, share / Math.sqrt(strength), probe.slopes[parameter]);
    }
    return [slope];
  });
  return { ...probe, slopes };
}
