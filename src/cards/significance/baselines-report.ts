import type { Baselines } from "../../statistics/baselines/baselines.ts";

/** Each baseline that there is, with a label that does not change from one result to another. */
export function baselineRows(baselines: Baselines): [label: string, value: number][] {
  const { trueDensity, binnedFeatures, binnedScore, bestCut, cuts, counting } = baselines;
  const rows: [string, number | undefined][] = [
    ["True densities", trueDensity],
    ["Binned features", binnedFeatures],
    ["Binned score", binnedScore],
    ["Poisson count, best cut", bestCut?.significance],
    ...Object.entries(cuts)
      .reverse()
      .map(([workingPoint, value]): [string, number] => [`S/√B, o(x) > ${workingPoint}`, value]),
    ["S/√B, no cut", counting],
  ];
  return rows.flatMap(([label, value]) => (value === undefined ? [] : [[label, value]]));
}
