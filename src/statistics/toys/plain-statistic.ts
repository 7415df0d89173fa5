// Without nuisance parameters ln L(μ) = Σ n ln(b + μs) − μS. That is linear in the counts, so only μ̂ needs a fit.
import { sum } from "../../numerics/vectors.ts";
import { signalAndBackground } from "../model.ts";
import { MU } from "../profile/layout.ts";
import type { BlockStatistic } from "./block.ts";
import type { StatisticSpec } from "./toys.task.ts";

/** Stands for the slope of ln L at μ = 0 that an event gives in a bin with no background. */
const UNBOUNDED_SLOPE = 1e150;

/** The columns that it takes of a block. */
export const PLAIN_COLUMNS = 4;

export function plainStatistic({ model, mus, start }: StatisticSpec): BlockStatistic {
  const { signal, background } = signalAndBackground(model);
  const total = sum(signal);
  // Each bin's mean is measured in units of its background, if it has any, which keeps the digits of a weak signal.
  const floor = Float64Array.from(background, (b) => (b > 0 ? 1 : 0));
  const rise = Float64Array.from(signal, (s, bin) => s / (background[bin] || 1));
  const highestMu = rise.reduce(
    (most, slope, bin) => (slope < 0 ? Math.min(most, -floor[bin] / slope) : most),
    Infinity,
  );
  const guess = Math.min(start[MU], highestMu / 2);
  const bins = Float64Array.from({ length: 4 * Math.ceil(rise.length / 2) }, (_, at) => {
    const bin = 2 * (at >> 2) + (at % 2);
    return at % 4 < 2 ? (floor[bin] ?? 1) : (rise[bin] ?? 0);
  });
  const slopeAtZero = { slopes: rise.map((own, bin) => (floor[bin] > 0 ? own : UNBOUNDED_SLOPE)), offset: total };
  const atFirstMu = {
    slopes: rise.map((own, bin) => Math.log(Math.max(Number.MIN_VALUE, floor[bin] + mus[0] * own))),
    offset: mus[0] * total,
  };

  return (block, tested, q) => {
    const { kernels, count, columnBytes, outcomes, table } = block;
    const [muHats, first] = block.evaluate([slopeAtZero, atFirstMu]);
    const [best, statistic] = [block.newColumn(), block.newColumn()];
    const isDiscovery = mus[0] === 0;
    if (isDiscovery) q[0].set(muHats.values);
    table.set(bins);
    const [data, size] = [outcomes.byteOffset, rise.length];
    kernels.fitMu(muHats.address, best.address, data, count, size, table.byteOffset, total, guess, highestMu);
    if (isDiscovery) {
      for (let at = 0; at < count; at++) {
        q[0][at] = q[0][at] > UNBOUNDED_SLOPE / 2 ? Infinity : Math.max(0, 2 * best.values[at]);
      }
      return;
    }
    // The first test shows the constant by which an outcome's tested weights differ from ln L.
    const [atBest, atFirst, firstWeights] = [best.values, first.values, tested[0].values];
    for (let at = 0; at < count; at++) atBest[at] += firstWeights[at] - atFirst[at];
    mus.forEach((mu, test) => {
      kernels.writeQTilde(statistic.address, muHats.address, best.address, tested[test].address, columnBytes, mu);
      q[test].set(statistic.values);
    });
  };
}
