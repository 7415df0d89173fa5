import { normalQuantile, zOfLogTail } from "../../numerics/normal.ts";
import { findPositiveRoot } from "../../numerics/roots.ts";
import { InputError } from "../../runtime/errors.ts";
import type { Work } from "../../runtime/work.ts";
import { asymptoticDiscovery, asymptoticExclusion } from "../../statistics/asymptotic.ts";
import { Experiment } from "../../statistics/experiment.ts";
import { type ExclusionTest, MEDIAN_BAND } from "../../statistics/hypothesis-test.ts";
import { chooseMethod } from "../../statistics/method.ts";
import { ToyCalculator } from "../../statistics/toys/calculator.ts";
import { rescaled, withoutData } from "../region.ts";
import { modelOf, profilesSimulation } from "../simulation-error.ts";
import type { Search } from "./search.ts";

/**
 * As multiples of the result's luminosity. Each is null where systematics put the goal out of reach, and absent where it
 * would take toys that the card did not ask for.
 */
export interface NeededLuminosity {
  /** For a median CLs of 5%. */
  exclusion?: number | null;
  /** For a median significance of 5σ. */
  discovery?: number | null;
  /** In place of those that are absent: what asymptotic formulae give, though the counts there are too few for them. */
  asymptotic?: { exclusion?: number; discovery?: number };
}

export interface LuminosityRequest {
  mu: number;
  /** Whether the luminosity needed is wanted even if it takes toys, or not at all. */
  wanted?: boolean;
}

/** A significance to reach, by formulae and by toys. Either rises about as the root of the luminosity. */
interface Goal {
  target: number;
  byFormulae(experiment: Experiment, mu: number): number;
  byToys(toys: ToyCalculator, mu: number): Promise<number>;
}

/** The median CLs as a significance: asymptotically CLs = 2Φ(−Z). */
const clsSignificance = ({ expected }: ExclusionTest): number => zOfLogTail(expected[MEDIAN_BAND].value - Math.LN2);

const EXCLUSION: Goal = {
  target: normalQuantile(1 - 0.05 / 2),
  byFormulae: (experiment, mu) => clsSignificance(asymptoticExclusion(experiment, mu)),
  byToys: async (toys, mu) => clsSignificance((await toys.exclusionTester({ drawAt: [mu] })([mu]))[0]),
};

const DISCOVERY: Goal = {
  target: 5,
  byFormulae: asymptoticDiscovery,
  byToys: async (toys, mu) => (await toys.discovery(mu)).byTail.value,
};

const GOALS = { exclusion: EXCLUSION, discovery: DISCOVERY };

/** A goal that needs more than this many times the luminosity is out of reach. */
const MOST_FACTOR = 1e8;
const BRACKET_STEP = 1.5;
const TOLERANCE = 0.005;
/** Each step of the search draws its own, so they are fewer than for a result. */
const TOYS = 10_000;

/** Where `reaches` turns true, by bisection, since whole counts make a significance rise in steps. */
async function threshold(reaches: (factor: number) => Promise<boolean>, guess: number): Promise<number | null> {
  let [low, high] = [0, Infinity];
  for (let factor = guess; high > low * (1 + TOLERANCE); ) {
    if (factor > MOST_FACTOR) return null;
    if (factor < guess / MOST_FACTOR) return 0;
    if (await reaches(factor)) high = factor;
    else low = factor;
    if (low === 0) factor /= BRACKET_STEP;
    else factor = high === Infinity ? factor * BRACKET_STEP : Math.sqrt(low * high);
  }
  return high;
}

/**
 * Solves for each luminosity with the likelihood's own systematics and method, and without its data. Unless they are
 * `wanted`, one that takes toys is left out, and so is one whose fits fail far from the luminosity of the result.
 */
export async function neededLuminosity(
  { regions, options }: Search,
  { mu, wanted }: LuminosityRequest,
  work: Work,
): Promise<NeededLuminosity> {
  // Data bring the simulation's error into the result, and it must stay when they are taken away.
  const blind = regions.map((region) => ({ ...withoutData(region), profiled: profilesSimulation(region) }));
  const experimentAt = (factor: number): Experiment => {
    const scaled = blind.map((region) => rescaled(region, { signal: factor, background: factor }));
    return Experiment.of(modelOf(scaled)) as Experiment;
  };
  const asymptotic: NeededLuminosity["asymptotic"] = {};
  const solve = async (goal: keyof typeof GOALS): Promise<number | null | undefined> => {
    const { target, byFormulae, byToys } = GOALS[goal];
    const shortfall = (factor: number): number => byFormulae(experimentAt(factor), mu) - target;
    // Fits lose their precision at the largest factor, so it decides only where no nearer one reaches the goal.
    if ([1, 1e3, MOST_FACTOR].every((factor) => shortfall(factor) < 0)) return null;
    const guess = findPositiveRoot(shortfall, 1, 1e-4);
    const there = experimentAt(guess ?? 1);
    if (guess !== undefined && chooseMethod(there, mu, options).asymptotic) return guess;
    const toys = options.toys ?? (there.isOneCount ? undefined : TOYS);
    if (toys !== undefined && !wanted) {
      asymptotic[goal] = guess;
      return undefined;
    }
    const reaches = async (factor: number): Promise<boolean> =>
      (await byToys(new ToyCalculator(experimentAt(factor), { toys }, work), mu)) >= target;
    return threshold(reaches, guess ?? 1);
  };
  const leaveOut = (error: unknown): undefined => {
    if (wanted || !(error instanceof InputError)) throw error;
  };
  const [exclusion, discovery] = [await solve("exclusion").catch(leaveOut), await solve("discovery").catch(leaveOut)];
  return { exclusion, discovery, ...(Object.keys(asymptotic).length > 0 && { asymptotic }) };
}
