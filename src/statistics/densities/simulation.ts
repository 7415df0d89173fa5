import { sum } from "../../numerics/vectors.ts";
import type { Random } from "../../runtime/random.ts";
import type { Modifier, Template } from "../model.ts";
import type { ByRole, Role } from "./grid.ts";
import { cellYields, mapTemplates, type Region, rescaled, roleOf, withModifiers } from "./region.ts";
import { addCells, effectiveEvents } from "./tally.ts";

/**
 * The effective number of simulated events behind the exclusion of μ. Each cell counts by how far its yield moves
 * the Asimov q̃μ = 2 Σ [μs − b ln(1 + μs/b)]. It is Infinity where nothing is simulated.
 */
export function carryingEvents(regions: readonly Region[], mu: number): ByRole<number> {
  const cells = regions.flatMap(({ model, simulation }) => {
    const { signal, background } = cellYields(model);
    return background.flatMap((b, cell) => {
      const s = mu * signal[cell];
      if (!(s > 0 && b > 0)) return [];
      const purity = s / (s + b);
      const influence = { signal: s * purity, background: b * (Math.log1p(s / b) - purity) };
      return [{ influence, errors: { signal: simulation?.signal[cell], background: simulation?.background[cell] } }];
    });
  });
  const eventsOf = (role: Role): number => {
    const variance = sum(cells.map(({ influence, errors }) => (influence[role] * (errors[role] ?? 0)) ** 2));
    return variance > 0 ? effectiveEvents(sum(cells.map(({ influence }) => influence[role])), variance) : Infinity;
  };
  return { signal: eventsOf("signal"), background: eventsOf("background") };
}

/** The signal's statistical error is left out below this, where it moves a limit by less than a part in a thousand. */
const LEAST_SIGNAL_ERROR = 0.01;

/** The relative error of the signal's rate, with each cell counted by its s²/b, so that its size does not matter. */
function signalRateError({ signal, background }: ByRole<number[]>, errors: number[]): number {
  const influences = signal.map((s, cell) => (s / background[cell]) * s);
  return Math.hypot(...influences.map((influence, cell) => influence * errors[cell])) / sum(influences);
}

/**
 * Adds the simulation's statistical error: a Poisson-constrained factor on each cell of the background (Barlow and
 * Beeston), and one rate on the signal.
 *
 * A cell of n effective events has its variance raised by 1/√n. Its true distribution is skewed and its τ is itself
 * an estimate, and without this allowance a 95% limit covers 94% when the data outnumber the simulation.
 */
export function withSimulationError(region: Region): Region {
  const { model, simulation } = region;
  if (!simulation) return region;
  const totals = cellYields(model);
  const backgrounds = model.channels[0].templates.filter((template) => roleOf(template, model) === "background");
  const sizes = addCells(backgrounds.map(({ yields }) => yields.map(Math.abs)));
  const errors = simulation.background.map((error, cell) => totals.background[cell] * error * Math.sqrt(1 + error));
  const backgroundModifier = ({ yields }: Template): Modifier => ({
    name: `${region.name}_background_simulation`,
    type: "shapesys",
    errors: yields.map((value, cell) => errors[cell] * Math.sqrt(Math.abs(value) / sizes[cell])),
  });
  const up = 1 + signalRateError(totals, simulation.signal);
  const signalModifiers: Modifier[] =
    up > 1 + LEAST_SIGNAL_ERROR ? [{ name: `${region.name}_signal_simulation`, type: "normsys", up, down: 1 / up }] : [];
  return mapTemplates(region, (template) =>
    withModifiers(template, roleOf(template, model) === "signal" ? signalModifiers : [backgroundModifier(template)]),
  );
}

/** The region as another simulation of the same size might have given it. */
export function resimulated(region: Region, random: Random): Region {
  if (!region.simulation) return region;
  const draw = (error: number): number => {
    const width = Math.sqrt(Math.log1p(error ** 2));
    return Math.exp(width * random.normal() - width ** 2 / 2);
  };
  const { signal, background } = region.simulation;
  return rescaled(region, { signal: signal.map(draw), background: background.map(draw) });
}
