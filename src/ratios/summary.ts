import type { ModelDescription } from "../learning/learner.ts";
import { binCentres, finiteRange, linearEdges } from "../numerics/histogram.ts";
import { roc } from "../numerics/ranking.ts";
import { sum } from "../numerics/vectors.ts";
import { binned, edgesFor, type WeightedColumn } from "./histograms.ts";

/** One classifier, and the distributions of its calibrated logit. */
export interface ClassifierSummary {
  first: string;
  second: string;
  method: ModelDescription["method"];
  auc: number;
  edges: number[];
  firstShares: number[];
  secondShares: number[];
}

const AUC_BINS = 256;

export function compareScores(...sides: WeightedColumn[][]): Omit<ClassifierSummary, "first" | "second" | "method"> {
  const sharesIn = (parts: WeightedColumn[], edges: number[]): number[] => {
    const total = sum(parts.map(({ weights }) => sum(weights)));
    return binned(parts, edges).sums.map((weight) => weight / total);
  };
  const [low, high] = finiteRange(...sides.flat().map(({ values }) => values));
  const fine = linearEdges(low, high + 1e-6, AUC_BINS);
  const [signal, background] = sides.map((parts) => ({
    values: Float64Array.from(binCentres(fine)),
    weights: sharesIn(parts, fine),
  }));
  const edges = edgesFor(sides.flat());
  const [firstShares, secondShares] = sides.map((parts) => sharesIn(parts, edges));
  return { auc: roc({ signal, background }).auc, edges, firstShares, secondShares };
}
