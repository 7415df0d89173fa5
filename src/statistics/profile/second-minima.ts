// A systematic whose variations both lie on one side can reach the same yields with α of either sign, and so gives the
// likelihood a second minimum. Refitting from the other side of every parameter would be too slow for toys.
//
// The Poisson terms are convex in the yields, so they lie above their tangent at a fit. With that tangent in their
// place, −ln L is bounded below by prior(α) + odd × α + even × bend(α) in each parameter, which touches it at the fit.
// A lower minimum can exist only where this bound is lower.
import { clamp, linearSteps } from "../../numerics/vectors.ts";
import { bend, bendSlope } from "./bend.ts";

/** The second derivative of `bend` lies between these, so the bound is convex unless `even` outweighs the prior. */
const BEND_CURVATURE = { least: -10 / 8, most: 30 / 8 };
const WITHIN_VARIATIONS = linearSteps(-1, 1, 17);
/** On −ln L. */
const LEAST_GAIN = 1e-4;

export interface FittedShift {
  value: number;
  /** The slope of the Poisson terms in bend(α). */
  even: number;
  /** The centre and width of the Gaussian prior. */
  measured: number;
  width: number;
}

/** A value of α from which a fit may find a lower minimum, if there can be one. */
export function otherStart({ value, even, measured, width }: FittedShift): number | undefined {
  const variance = width * width;
  if (1 / variance + even * BEND_CURVATURE[even < 0 ? "most" : "least"] >= 0) return undefined;
  const odd = (measured - value) / variance - even * bendSlope(value);
  const bound = (alpha: number): number => (alpha - measured) ** 2 / (2 * variance) + odd * alpha + even * bend(alpha);
  const beyondVariations = [-1, 1].map((side) => measured - variance * (odd + side * even));
  const lowest = [...WITHIN_VARIATIONS, ...beyondVariations].reduce((best, alpha) =>
    bound(alpha) < bound(best) ? alpha : best,
  );
  // The bound knows nothing of the data's curvature, and so overshoots.
  const reach = lowest * value > 0 ? 1 + Math.abs(value) : 1;
  return bound(lowest) < bound(value) - LEAST_GAIN ? clamp(lowest, -reach, reach) : undefined;
}
