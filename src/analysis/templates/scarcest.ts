// Which sample to simulate more of.
import { sum } from "../../numerics/vectors.ts";
import type { ByRole } from "../bins/grid.ts";
import { regroup } from "../bins/sums.ts";
import { type Tail, tailVariance } from "../bins/tails.ts";
import { GROUP_RATIO, LAST_EVENTS } from "../bins/weight-groups.ts";
import type { ScarceSample } from "../region.ts";
import { type FilledProcess, totalOf } from "./fill.ts";

const greatest = <Item>(items: Item[], size: (item: Item) => number): Item =>
  items.reduce((most, item) => (size(item) > size(most) ? item : most));

/**
 * The sample of each class that gives most of the statistical error of a weak signal's fit, in which the error of a
 * bin counts by s/b. `borders` are those of the merged bins.
 */
export function scarcestOf(
  { signal, background, tails }: ByRole<FilledProcess[]> & { tails: Tail[] },
  borders: number[],
): ByRole<ScarceSample> {
  const [s, b] = [signal, background].map((processes) => regroup(totalOf(processes).yields, borders));
  const influence = (variances: number[]): number =>
    sum(variances.map((variance, bin) => (b[bin] > 0 ? variance * (s[bin] / b[bin]) ** 2 : 0)));
  const noisiest = (processes: FilledProcess[]): ScarceSample => ({
    name: greatest(processes, ({ nominal }) => influence(regroup(nominal.variances, borders))).name,
  });
  if (tails.length === 0) return { signal: noisiest(signal), background: noisiest(background) };

  const inBins = (tail: Tail, bin: number): number => sum(tail.counted?.slice(borders[bin], borders[bin + 1]) ?? []);
  const varianceOf = (tail: Tail, bin: number): number =>
    Math.max(tailVariance(tail, borders[bin], borders[bin + 1]), inBins(tail, bin) * tail.weight ** 2);
  const worst = greatest(tails, (tail) => influence(s.map((_, bin) => varianceOf(tail, bin))));
  const top = s.length - 1;
  const lighter = tails.filter((tail) => tail.weight * GROUP_RATIO < worst.weight && inBins(tail, top) > 0);
  const outlasting = lighter.filter((tail) => inBins(tail, top) > LAST_EVENTS * Math.max(1, inBins(worst, top)));
  const dominates = varianceOf(worst, top) > sum(lighter.map((tail) => varianceOf(tail, top)));
  const runsOut = dominates && outlasting.length > 0 && inBins(worst, top) < LAST_EVENTS ** 2;
  const isMixed = lighter.some(({ sample }) => sample === worst.sample);
  return {
    signal: noisiest(signal),
    background: { name: worst.sample, weight: worst.weight, isMixed, runsOut },
  };
}
