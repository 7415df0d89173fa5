import { zOfLogTail } from "../../numerics/normal.ts";
import { sum } from "../../numerics/vectors.ts";
import { amountsOf, slopesOf } from "../../ratios/amounts.ts";
import { compare } from "../../ratios/fitting/comparison.ts";
import { errorsAt } from "../../ratios/fitting/errors.ts";
import { Fitter, type Held } from "../../ratios/fitting/fitter.ts";
import { contoursOf, type Profile, profileOf, testPoint } from "../../ratios/fitting/intervals.ts";
import { expectedAmounts, type FitModel, likelihoodMaker } from "../../ratios/fitting/likelihood.ts";
import { predict, type Templates } from "../../ratios/fitting/templates.ts";
import type { Range } from "../../ratios/region.ts";
import { InputError } from "../../runtime/errors.ts";
import type { Binning } from "./binning.ts";
import { byParameter, type SingleFit } from "./result.ts";

/** All of a fit but its data. */
export interface Setup {
  parameters: string[];
  binning: Binning;
  model: FitModel;
  test?: Held;
}

/** Contours are drawn for each pair of the first few parameters. */
const MOST_CONTOURED = 4;
const POOR_FIT = 1e-4;

const hull = (stretches: Range[]): Range => [stretches[0][0], stretches[stretches.length - 1][1]];

/** Fits one set of counts. The errors are those at `truth`, where that is known. */
export function fitCounts(setup: Setup, templates: Templates, counts: Float64Array, truth?: number[]): SingleFit {
  const { parameters, binning, model, test } = setup;
  const fitter = new Fitter(likelihoodMaker(model)(templates, counts), 8 * parameters.length);
  if (fitter.minima.length === 0) {
    throw new InputError("The fit found no maximum. Check that the weights are finite and smooth within `free`.");
  }
  const best = fitter.minima[0].point;
  const profiles = parameters.map((_, parameter) => profileOf(fitter, parameter));
  const pairs = [...parameters.slice(0, MOST_CONTOURED).keys()].flatMap((y) =>
    Array.from({ length: y }, (_, x) => [x, y]),
  );
  const amounts = expectedAmounts(amountsOf(model.rule), model.exposure, sum(counts));
  const errors = errorsAt(binning, amounts, model.ranges, truth ?? best);
  const fitted = predict(templates, amounts(best));
  const slopes = predict(templates, slopesOf(amounts, best, model.ranges)[0]).expected;
  const ranks = slopes.map((slope, cell) => slope / Math.hypot(fitted.expected[cell], fitted.variances[cell]) || 0);
  const comparison = compare(counts, fitted, ranks, parameters.length + Number(model.exposure === undefined));
  const named = <Value>(values: Value[]): Record<string, Value> => byParameter(parameters, values);
  const warnings = parameters.flatMap((name, at) => intervalWarnings(name, profiles[at], model.ranges[at]));
  if (comparison.p < POOR_FIT) {
    warnings.push("No values of the parameters describe these data well. Look for a missing or mismodelled component.");
  }
  return {
    events: sum(counts),
    rate: model.exposure !== undefined,
    cells: counts.length,
    best: named(best),
    interval: named(profiles.map(({ inner }) => hull(inner))),
    interval95: named(profiles.map(({ outer }) => hull(outer))),
    error: {
      statistical: named(errors.statistical),
      calibration: named(errors.calibration),
      training: named(errors.training),
    },
    profiles: named(profiles),
    contours: pairs.map(([x, y]) => ({ x: parameters[x], y: parameters[y], ...contoursOf(fitter, [x, y], profiles) })),
    comparison,
    test: test && describeTest(parameters, test, testPoint(fitter, test)),
    warnings,
  };
}

export function describeTest(
  parameters: string[],
  test: Held,
  { q, logP }: { q: number; logP: number },
): SingleFit["test"] {
  const point = Object.fromEntries(test.map(([parameter, value]) => [parameters[parameter], value]));
  return { point, q, p: Math.exp(logP), z: logP < Math.log(0.5) ? zOfLogTail(logP) : 0 };
}

function intervalWarnings(name: string, { inner, outer }: Profile, range: Range): string[] {
  const ends = hull(outer).filter((end, side) => end === range[side]);
  if (hull(inner).every((end, side) => end === range[side])) {
    return [`The data do not constrain "${name}" within its range. Widen it, or hold another parameter fixed.`];
  }
  const gaps =
    outer.length > 1 ? [`The data allow ${outer.length} separate ranges of "${name}". Its interval spans them.`] : [];
  // An end at zero is most often a physical boundary, which cannot be widened.
  const cut = ends
    .filter((end) => end !== 0)
    .map((end) => `The 95% interval of "${name}" stops at its range's end, ${end}.`);
  return [...gaps, ...cut];
}
