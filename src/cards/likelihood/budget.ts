import { sum } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import { randomStream } from "../../runtime/random.ts";
import { modelOf, profilesSimulation } from "../../statistics/densities/assembly.ts";
import { type Region, withoutData } from "../../statistics/densities/region.ts";
import { carryingEvents, resimulated } from "../../statistics/densities/simulation.ts";
import { Experiment } from "../../statistics/experiment.ts";
import type { Estimate } from "../../statistics/hypothesis-test.ts";
import type { NoSensitivity } from "../../statistics/results.ts";
import type { RunContext } from "../card.ts";
import { formatNumber } from "../report.ts";
import type { ErrorBudget } from "./budget-report.ts";
import type { Analysis } from "./inference.ts";
import { inTurn } from "./views.ts";

/** The spread of this many replicas is known to 13%. */
const REPLICAS = 32;

export function requireSensitivity<Found extends { kind: "found" }>(outcome: Found | NoSensitivity): Found {
  if (outcome.kind === "found") return outcome;
  throw new InputError(`${outcome.reason} Check the likelihood's signal and systematics.`);
}

/** The same search under changes that are no fault of the toys. All are projections, with no data. */
export interface Alternatives {
  nominal: Experiment;
  /** With the simulation's statistical error profiled, unless it is already. */
  supported?: Experiment;
  resimulated: Experiment[];
  retrained: Experiment[];
}

/** Undefined where there is nothing to vary, or no time for it. */
export async function alternativesOf(analysis: Analysis, run: RunContext): Promise<Alternatives | undefined> {
  const { likelihood, regions, seeds = 1, change } = analysis;
  if (change || !regions.some(({ simulation }) => simulation)) return undefined;
  const experimentOf = (parts: Region[], profiled = profilesSimulation): Experiment[] => {
    const experiment = Experiment.of(modelOf(parts.map((part) => ({ ...withoutData(part), profiled: profiled(part) }))));
    return experiment ? [experiment] : [];
  };
  const random = randomStream(run.seed, "resimulation");
  const replicas = Array.from({ length: REPLICAS }, () => regions.map((region) => resimulated(region, random)));
  const others = Array.from({ length: seeds - 1 }, (_, replica) => likelihood.reseeded?.(replica + 1) ?? likelihood);
  const retrained = await inTurn(others, (other) => other.regions(run));
  const isProfiled = regions.every((region) => !region.simulation || profilesSimulation(region));
  return {
    nominal: experimentOf(regions)[0],
    supported: isProfiled ? undefined : experimentOf(regions, () => true)[0],
    resimulated: replicas.flatMap((parts) => experimentOf(parts)),
    retrained: retrained.flatMap((parts) => experimentOf(parts)),
  };
}

function standardDeviation(values: number[]): number {
  const mean = sum(values) / values.length;
  return Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1));
}

/**
 * The error budget of a result, and its value with the simulation's error profiled. Toys for every alternative would
 * be too dear, so the result is scaled by the ratios of `asymptotic`, which is the same number by asymptotic formulae.
 */
export function assess(
  { value, error: toys }: Estimate,
  alternatives: Alternatives | undefined,
  asymptotic: (experiment: Experiment) => number,
): { budget: ErrorBudget; supported?: number } {
  if (!alternatives) return { budget: { toys, total: toys } };
  const { nominal, supported, resimulated, retrained } = alternatives;
  const scale = Math.abs(value) / asymptotic(nominal);
  const spread = (experiments: Experiment[]): number => scale * standardDeviation(experiments.map(asymptotic));
  const simulation = spread(resimulated);
  const training = retrained.length > 0 ? spread([nominal, ...retrained]) : undefined;
  return {
    budget: { toys, simulation, training, total: Math.hypot(toys, simulation, training ?? 0) },
    supported: supported && Math.sign(value) * scale * asymptotic(supported),
  };
}

/** Fewer effective events than this leave the yield that matters uncertain by over 10%. */
const FEW_SIMULATED = 100;

export const scarcityWarnings = (regions: Region[], mu: number): string[] =>
  Object.entries(carryingEvents(regions, mu))
    .filter(([, events]) => events < FEW_SIMULATED)
    .map(
      ([role, events]) =>
        `About ${formatNumber(Math.round(events))} effective simulated ${role} events carry this result. ` +
        `Simulate more ${role} where the score is highest.`,
    );
