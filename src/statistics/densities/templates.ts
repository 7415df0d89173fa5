import { binCentres } from "../../numerics/histogram.ts";
import { sum } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import type { Template } from "../model.ts";
import { holdsEnough, LEAST_EVENTS, mergeCells, relativeErrors } from "./cells.ts";
import type { ByRole, Grid, Role } from "./grid.ts";
import { kernelEstimator } from "./kde.ts";
import { type Region, regionOf, signalStrength } from "./region.ts";
import { addCells, addTallies, effectiveEvents, regroup, regroupTally, type Tally } from "./tally.ts";
import { modifiersOf, type Variation } from "./variations.ts";

/** One sample on the fine grid. */
export interface Process {
  name: string;
  nominal: Tally;
  variations: Variation[];
}

export interface Tallies extends ByRole<Process[]> {
  grid: Grid;
  observed?: number[];
}

function transformed({ name, nominal, variations }: Process, change: (tally: Tally) => Tally): Process {
  const changed = variations.map((one) => ({ ...one, up: change(one.up), down: one.down && change(one.down) }));
  return { name, nominal: change(nominal), variations: changed };
}

const totalOf = (processes: Process[]): Tally => addTallies(processes.map(({ nominal }) => nominal));

/** Every density as a kernel estimate, all with one bandwidth. Undefined if smoothing would falsify them. */
export function kernelEstimated(tallies: Tallies): Tallies | undefined {
  const estimate = kernelEstimator(totalOf(tallies.background), { hasData: tallies.observed !== undefined });
  if (!estimate) return undefined;
  const smoothed = (process: Process): Process =>
    transformed(process, ({ yields, variances }) => ({ yields: estimate(yields), variances }));
  return { ...tallies, signal: tallies.signal.map(smoothed), background: tallies.background.map(smoothed) };
}

/** The summed yields of some processes: nominal, and at each end of each systematic. */
function variedTotals(processes: Process[]): number[][] {
  const names = new Set(processes.flatMap(({ variations }) => variations.map(({ name }) => name)));
  const totalAt = (name?: string, end: "up" | "down" = "up"): number[] =>
    addCells(
      processes.map(
        ({ nominal, variations }) => (variations.find((one) => one.name === name)?.[end] ?? nominal).yields,
      ),
    );
  return [totalAt(), ...[...names].flatMap((name) => [totalAt(name, "up"), totalAt(name, "down")])];
}

function requireUsable(processes: ByRole<Process[]>, totals: ByRole<Tally>): void {
  const named = (role: Role): string => processes[role].map(({ name }) => `"${name}"`).join(" + ");
  if (sum(totals.signal.yields) < 0) {
    throw new InputError(`The signal ${named("signal")} has a negative total yield. Check its weights.`);
  }
  const [total, variance] = [sum(totals.background.yields), sum(totals.background.variances)];
  if (total < 0) {
    throw new InputError(`The background ${named("background")} has a negative total yield. Check its weights.`);
  }
  if (holdsEnough(total, variance)) return;
  const events = Number(effectiveEvents(total, variance).toPrecision(2));
  throw new InputError(
    `The background ${named("background")} has ${events} effective simulated events, (Σw)²/Σw², and a density needs ` +
      `at least ${LEAST_EVENTS}. Simulate more, loosen the cut, or state the yields under "counts".`,
  );
}

/** Merges the fine cells as far as the simulation demands, and gives each process its template. */
export function buildRegion(name: string, tallies: Tallies): Region {
  const { grid, signal, background, observed } = tallies;
  const totals = { signal: totalOf(signal), background: totalOf(background) };
  requireUsable(tallies, totals);
  const borders = mergeCells(totals.background, [...variedTotals(signal), ...variedTotals(background)]);
  const edges = borders.map((border) => grid.edges[border]);
  const centres = binCentres(edges);
  const templateOf = (fine: Process): Template => {
    const process = transformed(fine, (tally) => regroupTally(tally, borders));
    const modifiers = process.variations.flatMap((variation) => modifiersOf(variation, process, centres));
    return { name: process.name, yields: process.nominal.yields, modifiers };
  };
  const templates = [...signal.map(templateOf).map(signalStrength), ...background.map(templateOf)];
  return {
    ...regionOf({ name, templates, observed: observed && regroup(observed, borders) }),
    cells: { axis: grid.axis, edges },
    simulation: {
      signal: relativeErrors(totals.signal, borders),
      background: relativeErrors(totals.background, borders),
    },
  };
}
