import { factorise } from "../../numerics/cholesky.ts";
import { InputError } from "../../runtime/errors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import type { Numbers } from "../columns.ts";
import { addInLogs, type EventDistribution, placeIn, runningSum } from "./distribution.ts";

export interface GaussianSettings {
  mean: number | number[];
  dim?: number;
  covariance: number | number[][];
}

export interface Gaussian {
  mean: Float64Array;
  /** The rows of the covariance's Cholesky factor, each from its first entry that is not zero to the diagonal. */
  factor: Float64Array[];
}

/** A conditional variance below this share of the whole variance is rounding error. */
const LEAST_PIVOT = 1e-12;
const ASYMMETRY_ALLOWED = 1e-6;

function dimensionsOf({ mean, dim, covariance }: GaussianSettings): number {
  const lengths = [mean, covariance].flatMap((value) => (typeof value === "number" ? [] : [value.length]));
  const dimensions = dim ?? lengths[0] ?? 1;
  requireWithinLimit(dimensions, "features", "dimensions", "Generate fewer.");
  const rows = typeof covariance === "number" ? [] : covariance.map((row) => row.length);
  const other = [...lengths, ...rows].find((length) => length !== dimensions);
  if (other === undefined) return dimensions;
  const remedy = "Give mean, dim and every row of covariance the same size.";
  throw new InputError(`The Gaussian has ${dimensions} dimensions in one place and ${other} in another. ${remedy}`);
}

function choleskyRows(covariance: number[][]): Float64Array[] {
  const size = covariance.length;
  const matrix = Float64Array.from(covariance.flat());
  factorise(matrix, size);
  return covariance.map((row, i) => {
    const j = row.findIndex((value, k) => {
      const allowed = ASYMMETRY_ALLOWED * Math.sqrt(Math.abs(row[i] * covariance[k][k]));
      return Math.abs(value - covariance[k][i]) > allowed;
    });
    if (j >= 0) throw new InputError(`The covariance must be symmetric. Check row ${i + 1}, column ${j + 1}.`);
    const lower = matrix.slice(i * size, i * size + i + 1);
    if (row[i] > 0 && lower[i] ** 2 > LEAST_PIVOT * row[i]) return lower.slice(lower.findIndex((entry) => entry !== 0));
    const remedy = `Check the variance in row ${i + 1}, and that its correlations are not too large.`;
    throw new InputError(`The covariance must be positive definite. ${remedy}`);
  });
}

export function gaussianOf(settings: GaussianSettings): Gaussian {
  const length = dimensionsOf(settings);
  const { mean, covariance } = settings;
  return {
    mean: typeof mean === "number" ? new Float64Array(length).fill(mean) : Float64Array.from(mean),
    factor:
      typeof covariance === "number"
        ? Array.from({ length }, () => Float64Array.of(Math.sqrt(covariance)))
        : choleskyRows(covariance),
  };
}

/** Takes Σ factors[k] × columns[k] from `from`. Four columns a pass spare most of its loads and stores. */
function subtractMultiples(from: Float64Array, factors: Float64Array, columns: Float64Array[]): void {
  for (let k = 0; k < columns.length; k += 4) {
    const [first, second = first, third = first, fourth = first] = columns.slice(k, k + 4);
    const [a, b = 0, c = 0, d = 0] = factors.subarray(k, Math.min(k + 4, columns.length));
    for (let point = 0; point < from.length; point++) {
      from[point] -= a * first[point] + b * second[point] + (c * third[point] + d * fourth[point]);
    }
  }
}

/** Rescales `values`, and takes half of each one's square from `logs`. */
function standardise(values: Float64Array, centre: number, scale: number, logs: Float64Array): void {
  for (let point = 0; point < values.length; point++) {
    const standard = (values[point] - centre) * scale;
    values[point] = standard;
    logs[point] -= (standard * standard) / 2;
  }
}

/** `units` is room for the points in the Gaussian's own units. */
function logGaussian(
  { mean, factor }: Gaussian,
  logWeight: number,
  points: readonly Numbers[],
  units: Float64Array[],
): Float64Array {
  const peak = factor.reduce((log, row) => log - Math.log(Math.sqrt(2 * Math.PI) * row[row.length - 1]), logWeight);
  const count = points[0].length;
  const logs = new Float64Array(count).fill(peak);
  // The forward substitution goes a dimension at a time, so that the inner loops run over independent points.
  for (const [i, row] of factor.entries()) {
    const [unit, last] = [units[i], row.length - 1];
    unit.set(points[i]);
    subtractMultiples(unit, row, units.slice(i - last, i));
    standardise(unit, mean[i], 1 / row[last], logs);
  }
  return logs;
}

/** The weights need not sum to 1. */
export function gaussianMixture(components: { weight: number; gaussian: Gaussian }[]): EventDistribution {
  const cumulative = runningSum(components.map((component) => component.weight));
  const total = cumulative[cumulative.length - 1];
  let units: Float64Array[] = [];
  return {
    draw(columns, random): void {
      const unit = new Float64Array(columns.length);
      for (let event = 0; event < columns[0].length; event++) {
        const chosen = components.length === 1 ? 0 : placeIn(cumulative, total * random.uniform());
        const { mean, factor } = components[chosen].gaussian;
        for (let i = 0; i < unit.length; i++) {
          unit[i] = random.normal();
          const row = factor[i];
          let value = mean[i];
          for (let k = 0; k < row.length; k++) value += row[k] * unit[i + 1 - row.length + k];
          columns[i][event] = value;
        }
      }
    },
    logDensity(points): Float64Array {
      if (units[0]?.length !== points[0].length) units = points.map(({ length }) => new Float64Array(length));
      const [logs, ...others] = components.map(({ weight, gaussian }) =>
        logGaussian(gaussian, Math.log(weight / total), points, units),
      );
      for (const other of others) addInLogs(logs, other);
      return logs;
    },
  };
}
