import type { FittedChannel } from "../statistics/results.ts";
import { addBins, regroup } from "./bins/sums.ts";
import type { ChannelSummary } from "./summary.ts";

/** With fewer expected events a bin's data point is mostly error bar. */
const LEAST_DRAWN = 3;

/** The channel with sparse bins joined, for drawing its data. The fit always uses the bins as they are. */
export function coarsened(
  channel: ChannelSummary,
  fitted?: FittedChannel,
): [ChannelSummary, FittedChannel | undefined] {
  const { cells: grid, templates, observed, simulationErrors } = channel;
  if (!(grid && observed && simulationErrors) || grid.axis === "value") return [channel, fitted];
  const expected = addBins(templates.map(({ yields }) => yields));
  const borders = [expected.length];
  for (let bin = expected.length - 1, events = 0; bin >= 0; bin--) {
    events += expected[bin];
    if (events < LEAST_DRAWN && bin > 0) continue;
    borders.unshift(bin);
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
      cells: { ...grid, edges: borders.map((border) => grid.edges[border]) },
      templates: templates.map(joined),
      simulationErrors: regroup(variances, borders).map(Math.sqrt),
      observed: regroup(observed, borders),
    },
    // Neighbouring bins share their nuisance parameters, so the errors of the fit add linearly.
    fitted && {
      name: fitted.name,
      templates: fitted.templates.map(joined),
      total: regroup(fitted.total, borders),
      errors: regroup(fitted.errors, borders),
    },
  ];
}
