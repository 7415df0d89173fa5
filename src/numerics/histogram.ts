/** Bin i holds the values from `edges[i]` up to, but not including, `edges[i + 1]`. The last bin holds its top edge. */
export interface Histogram {
  edges: number[];
  /** Σw in each bin. */
  sums: number[];
  /** Σw² in each bin: the variance of its sum. */
  variances: number[];
}

/** The edges of `bins` equal bins. */
export const linearEdges = (low: number, high: number, bins: number): number[] =>
  Array.from({ length: bins + 1 }, (_, edge) => (edge === bins ? high : low + ((high - low) * edge) / bins));

export const binCentres = (edges: readonly number[]): number[] =>
  edges.slice(1).map((high, bin) => (edges[bin] + high) / 2);

/** The bin of a value among ascending edges. One beyond either end falls in the bin at that end. */
export function findBin(edges: ArrayLike<number>, value: number): number {
  let bin = 0;
  for (let span = edges.length - 1; span > 1; ) {
    const half = span >>> 1;
    bin += half & -Number(edges[bin + half] <= value);
    span -= half;
  }
  return bin;
}

/** The least and greatest finite values, or [Infinity, -Infinity] if there are none. */
export function finiteRange(...arrays: ArrayLike<number>[]): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const values of arrays) {
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (value < low && value > -Infinity) low = value;
      if (value > high && value < Infinity) high = value;
    }
  }
  return [low, high];
}

/** Missing values are left out. Those beyond the edges go into the bins at the ends, unless `outside` is "drop". */
export function histogram(
  values: ArrayLike<number>,
  weights: ArrayLike<number>,
  edges: readonly number[],
  outside: "keep" | "drop" = "keep",
): Histogram {
  const bounds = Float64Array.from(edges);
  const [low, high] = outside === "drop" ? [bounds[0], bounds[bounds.length - 1]] : [-Infinity, Infinity];
  const sums = new Float64Array(edges.length - 1);
  const variances = new Float64Array(edges.length - 1);
  for (let event = 0; event < values.length; event++) {
    const value = values[event];
    if (!(value >= low && value <= high)) continue;
    const bin = findBin(bounds, value);
    const weight = weights[event];
    sums[bin] += weight;
    variances[bin] += weight * weight;
  }
  return { edges: [...edges], sums: [...sums], variances: [...variances] };
}

/** The histogram with every weight multiplied by `factor`. */
export const scaleHistogram = ({ edges, sums, variances }: Histogram, factor: number): Histogram => ({
  edges,
  sums: sums.map((total) => total * factor),
  variances: variances.map((variance) => variance * factor * factor),
});
