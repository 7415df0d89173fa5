import { sum } from "../../numerics/vectors.ts";
import { isSignal, type Modifier, signalAndBackground, type Template } from "../model.ts";
import type { ByRole } from "./grid.ts";
import { mapTemplates, type Region, withModifiers } from "./region.ts";
import { addCells } from "./tally.ts";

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
  const totals = signalAndBackground(model);
  const backgrounds = model.channels[0].templates.filter((template) => !isSignal(model, template));
  const sizes = addCells(backgrounds.map(({ yields }) => yields.map(Math.abs)));
  const errors = simulation.background.map((error, cell) => totals.background[cell] * error * Math.sqrt(1 + error));
  const backgroundModifier = ({ yields }: Template): Modifier => ({
    name: `${region.name}_background_simulation`,
    type: "shapesys",
    errors: yields.map((value, cell) => errors[cell] * Math.sqrt(Math.abs(value) / sizes[cell])),
  });
  const up = 1 + signalRateError(totals, simulation.signal);
  const signalModifiers: Modifier[] =
    up > 1 + LEAST_SIGNAL_ERROR
      ? [{ name: `${region.name}_signal_simulation`, type: "normsys", up, down: 1 / up }]
      : [];
  return mapTemplates(region, (template) =>
    withModifiers(template, isSignal(model, template) ? signalModifiers : [backgroundModifier(template)]),
  );
}
