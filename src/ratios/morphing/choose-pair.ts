import { dot, sum } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import { randomStream } from "../../runtime/random.ts";
import { conditionNumber, independentRows, invert } from "./basis.ts";
import { survival } from "./weights.ts";

const WORST_CONDITION = 1e5;
const STARTS = 8;
/** More than n₁ + n₂ can ever gain, so the bases share a sample only where they must. */
const COST_OF_SHARING = 2;

export interface PairSearch {
  /** The terms' values at each sample. */
  rows: number[][];
  yields: number[];
  /** The terms' values at points that fill the fit region. */
  region: number[][];
}

/** A basis, and the mean of its n over the region. */
interface Candidate {
  samples: number[];
  survival: number;
}

type Pair = [Candidate, Candidate];

/**
 * The two bases that share the fewest samples and, among those, have the largest mean of n₁ + n₂ over the region.
 * There are too many pairs to try, so it exchanges samples for as long as that gains, from several starts.
 */
export function choosePair(search: PairSearch): number[][] {
  const starts = Array.from({ length: STARTS }, (_, start) => startingBasis(search, start));
  const pairs = starts
    .filter((samples) => isWellConditioned(search, samples))
    .map((samples) => climb(search, { samples, survival: 0 }));
  if (pairs.length === 0) {
    throw new InputError(
      "Found no basis among these samples with a condition number below 100,000. Spread them out, or leave out `blend`.",
    );
  }
  const best = pairs.reduce((leader, pair) => (merit(pair) > merit(leader) ? pair : leader));
  return best.map(({ samples }) => samples.toSorted((a, b) => a - b));
}

/** The choice is part of the model, so it does not follow the notebook's seed. */
function startingBasis({ rows }: PairSearch, start: number): number[] {
  const random = randomStream(0, "basis", start);
  const preferences = rows.map(() => Math.exp(start === 0 ? 0 : random.normal()));
  return independentRows(rows.map((row, sample) => row.map((value) => value * preferences[sample])));
}

const isWellConditioned = ({ rows }: PairSearch, samples: number[]): boolean =>
  samples.length === rows[0].length && conditionNumber(samples.map((sample) => rows[sample])) <= WORST_CONDITION;

const merit = ([first, second]: Pair): number =>
  first.survival +
  second.survival -
  COST_OF_SHARING * first.samples.filter((sample) => second.samples.includes(sample)).length;

function climb(search: PairSearch, start: Candidate): Pair {
  for (let pair: Pair = [start, start]; ; ) {
    const toBeat = merit(pair) + 1e-9;
    const better = moves(search, pair)
      .map((next) => ({ next, merit: merit(next) }))
      .filter((move) => move.merit > toBeat)
      .sort((a, b) => b.merit - a.merit)
      .find(({ next }) => next.every(({ samples }) => isWellConditioned(search, samples)));
    if (!better) return pair;
    pair = better.next;
  }
}

/** The pairs in which one basis has exchanged a sample, or both have, with one taking up what the other let go. */
function moves(search: PairSearch, pair: Pair): Pair[] {
  const [firsts, seconds] = pair.map(({ samples }) => exchanges(search, samples));
  return firsts.flatMap((first) =>
    seconds
      .filter((second) => first.isSame || second.isSame || first.left === second.came || first.came === second.left)
      .map((second): Pair => [first, second]),
  );
}

interface Exchange extends Candidate {
  left?: number;
  came?: number;
  isSame?: boolean;
}

/** The basis itself, and each that differs by one sample. Their weights follow from its own by one pivot step. */
function exchanges({ rows, yields, region }: PairSearch, samples: number[]): Exchange[] {
  const inverse = invert(samples.map((sample) => rows[sample]));
  const weightsFor = (values: number[]): number[] => inverse.map((coefficients) => dot(coefficients, values));
  const overRegion = region.map(weightsFor);
  const scored = (members: number[], convert: (weights: number[]) => number[]): Candidate => {
    const own = members.map((sample) => yields[sample]);
    const survivals = overRegion.map((weights) => survival(convert(weights), own));
    return { samples: members, survival: sum(survivals) / region.length };
  };
  const found: Exchange[] = [{ ...scored(samples, (weights) => weights), isSame: true }];
  for (const [came, row] of rows.entries()) {
    if (samples.includes(came)) continue;
    const newcomer = weightsFor(row);
    for (const [slot, left] of samples.entries()) {
      if (Math.abs(newcomer[slot]) < 1e-9) continue;
      const pivot = (weights: number[]): number[] => {
        const taken = weights[slot] / newcomer[slot];
        return weights.map((weight, at) => (at === slot ? taken : weight - taken * newcomer[at]));
      };
      found.push({ ...scored(samples.with(slot, came), pivot), left, came });
    }
  }
  return found;
}
