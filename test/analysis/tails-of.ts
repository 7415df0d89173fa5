import { mirrored, tailsOfGroups } from "../../src/analysis/bins/tails.ts";
import { weightGroups } from "../../src/analysis/bins/weight-groups.ts";

/** The tails of samples that are given as arrays of logits and weights. */
export const tailsOf = (samples, edges) => tailsOfGroups(weightGroups(samples, edges), edges);

export function twoSidedTailsOf(samples, edges) {
  const negated = samples.map((sample) => ({ ...sample, logits: sample.logits.map((value) => -value) }));
  return tailsOfGroups(weightGroups(samples, edges), edges, weightGroups(negated, mirrored(edges)));
}
