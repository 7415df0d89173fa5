import { sum } from "../../numerics/vectors.ts";
import type { Work } from "../../runtime/work.ts";
import { Experiment } from "../../statistics/experiment.ts";
import type { Estimate } from "../../statistics/hypothesis-test.ts";
import type { ByRole } from "../bins/grid.ts";
import { asSearch } from "../mixture/as-search.ts";
import { type Region, withoutData } from "../region.ts";
import { modelOf, profilesSimulation } from "../simulation-error.ts";
import { inTurn } from "../templates/views.ts";
import { describeScarce } from "../warnings.ts";
import { type AsimovTest, carryingEvents, type Influence, influenceOn } from "./influence.ts";
import type { Search } from "./search.ts";

/** The standard deviation of a number from each source of chance. */
export interface ErrorBudget {
  toys: number;
  /** Absent for a likelihood with no simulated events behind it. */
  simulation?: number;
  /** Absent unless the card asks for `seeds`. */
  training?: number;
  total: number;
}

/** The search as a projection, and the same under the changes that its error budget weighs. */
export interface Alternatives {
  regions: Region[];
  nominal: Experiment;
  /** With the simulation's statistical error profiled, unless it is already. */
  supported?: Experiment;
  retrained: Experiment[];
}

/** Undefined where nothing is simulated. */
export async function alternativesOf(search: Search, work: Work): Promise<Alternatives | undefined> {
  const { likelihood, regions, seeds = 1 } = search;
  if (!regions.some(({ simulation }) => simulation)) return undefined;
  const experimentOf = (parts: Region[], profiled = profilesSimulation): Experiment => {
    const model = modelOf(parts.map((part) => ({ ...withoutData(part), profiled: profiled(part) })));
    return Experiment.of(model, { keepBins: true }) as Experiment;
  };
  const others = Array.from({ length: seeds - 1 }, (_, replica) => likelihood.reseeded?.(replica + 1) ?? likelihood);
  const isProfiled = regions.every((region) => !region.simulation || profilesSimulation(region));
  return {
    regions,
    nominal: experimentOf(regions),
    supported: isProfiled ? undefined : experimentOf(regions, () => true),
    retrained: await inTurn(others, async (other) => experimentOf(asSearch(await other.regions(work)))),
  };
}

/** A result as asymptotic formulae give it. */
export interface Measure {
  valueIn(experiment: Experiment): number;
  /** The test whose statistic q sets a result of this value. */
  testAt(value: number): AsimovTest;
  /** dq / d ln(value). */
  slopeAt(value: number, influence: ByRole<Influence>): number;
}

function standardDeviation(values: number[]): number {
  const mean = sum(values) / values.length;
  return Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1));
}

function relativeSimulationError({ regions, nominal }: Alternatives, measure: Measure, value: number): number {
  const test = measure.testAt(value);
  const influence = influenceOn(regions, { ...test, fitted: nominal.asimov(test.trueMu).expectedAt(test.testedMu) });
  return Math.hypot(influence.signal.spread, influence.background.spread) / measure.slopeAt(value, influence);
}

/**
 * The error budget of a result, and its value with the simulation's error profiled. Toys for every alternative would
 * be too dear, so the result is scaled by the ratios that asymptotic formulae give.
 */
export function assess(
  { value, error: toys }: Estimate,
  alternatives: Alternatives | undefined,
  measure: Measure,
): { budget: ErrorBudget; supported?: number } {
  const nominal = alternatives ? measure.valueIn(alternatives.nominal) : 0;
  if (!(alternatives && nominal > 0 && nominal < Infinity)) return { budget: { toys, total: toys } };
  const scaled = (experiment: Experiment): number => (value * measure.valueIn(experiment)) / nominal;
  const { supported, retrained } = alternatives;
  const simulation = Math.abs(value * relativeSimulationError(alternatives, measure, nominal));
  const training = retrained.length > 0 ? standardDeviation([value, ...retrained.map(scaled)]) : undefined;
  return {
    budget: { toys, simulation, training, total: Math.hypot(toys, simulation, training ?? 0) },
    supported: supported && scaled(supported),
  };
}

/** A projection also quotes what its simulation supports, where that is weaker by more than this factor. */
const NOTABLY_WEAKER = 1.1;

export const differsNotably = (larger: number | undefined, smaller: number | undefined): boolean =>
  larger !== undefined && smaller !== undefined && larger > 0 && larger > NOTABLY_WEAKER * smaller;

/** Fewer effective events than this leave the yield that matters uncertain by over 10%. */
const FEW_SIMULATED = 100;

/** Warns of each class whose few simulated events carry any of these tests. */
export function scarcityWarnings(regions: Region[], tests: AsimovTest[]): string[] {
  const influences = tests.map((test) => influenceOn(regions, test));
  return (["signal", "background"] as const).flatMap((role) => {
    const events = Math.min(...influences.map((influence) => carryingEvents(influence[role])));
    if (!(events < FEW_SIMULATED)) return [];
    const count = events < 2 ? "Fewer than 2" : `About ${Math.round(events)}`;
    const finding = `${count} effective simulated ${role} events carry this result.`;
    const samples = new Set(regions.flatMap(({ scarcest }) => (scarcest ? [describeScarce(scarcest[role])] : [])));
    return [`${finding} Simulate more of ${[...samples].join(" and ") || `the ${role}`} where the signal is.`];
  });
}
