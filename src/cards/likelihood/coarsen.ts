import { addCells, regroup } from "../../statistics/densities/tally.ts";
import type { FittedChannel } from "../../statistics/results.ts";
import type { ChannelSummary } from "./result.ts";

/** With fewer expected events a cell's data point is mostly error bar. */
const LEAST_DRAWN = 3;

/** The channel with sparse cells joined, for drawing its data. The fit always uses the cells as they are. */
export function coarsened(
  channel: ChannelSummary,
  fitted?: FittedChannel,
): [ChannelSummary, FittedChannel | undefined] {
  const { cells, templates, observed, simulationErrors } = channel;
  if (!(cells && observed && simulationErrors)) return [channel, fitted];
  const expected = addCells(templates.map(({ yields }) => yields));
  const borders = [expected.length];
  for (let cell = expected.length - 1, events = 0; cell >= 0; cell--) {
    events += expected[cell];
    if (events < LEAST_DRAWN && cell > 0) continue;
    borders.unshift(cell);
    events = 0;
  }
  const joined = <Template extends { yields: number[] }>(template: Template): Template => ({
    ...template,
    yields: regroup(template.yields, borders),
  });
  const variances = simulationErrors.map((error) => error ** 2);
  return [
    {
      name: channel.name,
      cells: { axis: cells.axis, edges: borders.map((border) => cells.edges[border]) },
      templates: templates.map(joined),
      simulationErrors: regroup(variances, borders).map(Math.sqrt),
      observed: regroup(observed, borders),
    },
    // Neighbouring cells share their nuisance parameters, so the errors of the fit add linearly.
    fitted && {
      name: fitted.name,
      templates: fitted.templates.map(joined),
      total: regroup(fitted.total, borders),
      errors: regroup(fitted.errors, borders),
    },
  ];
}
