// A set of alternative weights, such as scales or PDF members, gives one template for each. This turns those into a
// systematic. The formulae for PDFs are those of the PDF4LHC recommendations (arXiv:1510.03865).
import { dot, sum } from "../../numerics/vectors.ts";
import type { BinSums } from "../bins/sums.ts";
import type { VariedSums } from "./variations.ts";

/** How the members of a set make an error. */
export interface SetRule {
  kind: "envelope" | "replicas" | "hessian";
  /** Whether a Hessian set has two members for each eigenvector. */
  pairs?: boolean;
  /** How many standard deviations the members stand for. */
  sigmas: number;
  /** Whether each replica or eigenvector gets a nuisance parameter of its own. */
  split?: boolean;
}

/** The templates of a set's members. */
export interface FilledSet extends SetRule {
  name: string;
  shapeOnly?: boolean;
  members: BinSums[];
  /** The member that the others deviate from, where that is not the nominal weight. */
  central?: BinSums;
  /** How each member changes the sample's yield before the likelihood's cut, as a fraction. */
  changes: number[];
}

/** By member, and then by bin. */
type Deviations = number[][];

const inBin = (deviations: Deviations, bin: number): number[] => deviations.map((member) => member[bin]);

/** Divided by √(N − 1), the deviations of replicas from their mean add in quadrature, as those of eigenvectors do. */
function aboutMean(deviations: Deviations): Deviations {
  const means = deviations[0].map((_, bin) => sum(inBin(deviations, bin)) / deviations.length);
  return deviations.map((member) =>
    member.map((value, bin) => (value - means[bin]) / Math.sqrt(deviations.length - 1)),
  );
}

function deviationsOf(set: FilledSet, nominal: number[]): Deviations {
  const alike = (yields: number[]): number[] => {
    const factor = set.shapeOnly ? sum(nominal) / sum(yields) : 1;
    return Number.isFinite(factor) ? yields.map((value) => value * factor) : nominal;
  };
  const centre = set.central ? alike(set.central.yields) : nominal;
  // The relative error of another PDF set is carried over to the nominal yield.
  const scales = centre.map((value, bin) => (value * nominal[bin] > 0 ? nominal[bin] / value : 1) / set.sigmas);
  const deviations = set.members.map(({ yields }) =>
    alike(yields).map((one, bin) => (one - centre[bin]) * scales[bin]),
  );
  return set.kind === "replicas" ? aboutMean(deviations) : deviations;
}

const pairsOf = <Item>(items: Item[]): Item[][] =>
  Array.from({ length: items.length / 2 }, (_, pair) => items.slice(2 * pair, 2 * pair + 2));

/** How far the members, given their deviations in one bin, reach above the nominal yield. */
function reach({ kind, pairs }: SetRule, deviations: number[]): number {
  if (kind === "envelope") return Math.max(0, ...deviations);
  return Math.hypot(...(pairs ? pairsOf(deviations).map((pair) => Math.max(0, ...pair)) : deviations));
}

const POWER_STEPS = 30;
const ROUNDING = 1e-9;

/**
 * Whether each bin rises at +1σ. If all did, members that tilt a distribution would pass for a change of its rate,
 * which the data measure. So the bins follow the members' first principal component. It points where the whole sample
 * grows, so that regions which are cut from one sample agree on which side is up.
 */
function risingBins(deviations: Deviations, nominal: number[], changes: number[]): boolean[] {
  const bins = nominal.map((_, bin) => inBin(deviations, bin));
  const weights = nominal.map((value) => (value === 0 ? 0 : 1 / Math.abs(value)));
  const sizes = bins.map((own, bin) => dot(own, own) * weights[bin]);
  let axis = bins[sizes.indexOf(Math.max(...sizes))];
  for (let step = 0; step < POWER_STEPS; step++) {
    const loads = bins.map((own, bin) => dot(own, axis) * weights[bin]);
    const next = deviations.map((member) => dot(member, loads));
    const length = Math.hypot(...next) || 1;
    axis = next.map((value) => value / length);
  }
  const side = [dot(axis, changes), ...axis].find((value) => Math.abs(value) > ROUNDING) ?? 1;
  return bins.map((own) => side * dot(own, axis) >= 0);
}

/** The name of the nuisance parameter of one replica or eigenvector, from 0. */
const memberName = (set: string, member: number): string => `${set}.${member + 1}`;

export const isOfSystematic = (parameter: string, systematic: string): boolean =>
  parameter === systematic || parameter.replace(/\.\d+$/, "") === systematic;

/** The variations that a set amounts to. They are taken of the final bins, since an envelope does not add. */
export function variationsOf(set: FilledSet, nominal: BinSums): VariedSums[] {
  const deviations = deviationsOf(set, nominal.yields);
  const moved = (change: number[]): BinSums => ({
    yields: nominal.yields.map((value, bin) => Math.max(Math.min(0, value), value + change[bin])),
    variances: nominal.variances,
  });
  const variation = (name: string, [up, down = up.map((value) => -value)]: number[][]): VariedSums => ({
    name,
    up: moved(up),
    down: moved(down),
    noisy: false,
    shapeOnly: set.shapeOnly,
  });
  if (set.split) {
    const each = set.pairs ? pairsOf(deviations) : deviations.map((member) => [member]);
    return each.map((ends, member) => variation(memberName(set.name, member), ends));
  }
  const rising = risingBins(deviations, nominal.yields, set.changes);
  const endAt = (isUp: boolean): number[] =>
    rising.map((rises, bin) => {
      const sign = rises === isUp ? 1 : -1;
      const outward = inBin(deviations, bin).map((value) => sign * value);
      return sign * reach(set, outward);
    });
  return [variation(set.name, [endAt(true), endAt(false)])];
}
