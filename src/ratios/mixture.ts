import { compileScalar } from "../events/expressions/scalar.ts";
import type { Training } from "../learning/classifier/scorer.ts";
import { sum } from "../numerics/vectors.ts";
import { InputError, unknownName } from "../runtime/errors.ts";
import type { Work } from "../runtime/work.ts";
import type { Sample } from "../samples/sample.ts";
import { type CoefficientFormula, OWN_YIELD, type Parameterisation } from "./parameterisation.ts";
import { along, type Range, spreadPoints } from "./region.ts";

/** The densities that are told apart, and how much of each there is. */
export interface Components {
  names: string[];
  /** By component and then sample: a component's event weights are the sum of these times the samples'. */
  factors: number[][];
  formula: CoefficientFormula;
}

/** The parameters that a point may name. */
export interface ParameterSpace {
  name: string;
  parameters: string[];
  ranges: Range[];
  /** The values that the couplings of a morphing have unless they are free. */
  held?: ReadonlyMap<string, number>;
}

/** A sum of samples' densities, with coefficients that depend on free parameters. A morphing is one. */
export interface Mixture extends ParameterSpace {
  /** The point at which its yields are shown. */
  nominal: number[];
  samples: Sample[];
  /** For each sample, whether its coefficient depends on the parameters, and whether it has the sample's own yield. */
  isSignal: boolean[];
  usesYield: boolean[];
  /** It has no settings for the true ratios, and no features in a morphing that serves for its weights alone. */
  training: Omit<Training, "settings"> & Partial<Pick<Training, "settings">>;
  pairs: "auto" | "all" | "reference";
  /** Whether the coefficients are expected events, so that their total is a prediction. */
  hasRate: boolean;
  /** Where the signal samples are reweightings of one sample: its name, and the same reweightings of another. */
  reweighted?: { name: string; basisOf(other: Sample): Promise<Sample[]> };
  components(work: Work): Promise<Components>;
}

export const parameterisationOf = (
  { parameters, ranges, nominal }: Mixture,
  { formula }: Components,
): Parameterisation => ({ parameters, ranges, nominal, formula });

/** The free parameters among these values. It throws for an unknown one, and for one that is outside its range. */
export function freeValues(
  space: ParameterSpace,
  written: Record<string, number>,
  anywhere = false,
): Record<string, number> {
  const { name: owner, parameters, ranges, held } = space;
  // A morphing's point may repeat the couplings that it holds fixed.
  const free = Object.entries(written).filter(
    ([name, value]) => parameters.includes(name) || held?.get(name) !== value,
  );
  for (const [name, value] of free) {
    if (!parameters.includes(name))
      throw unknownName(`"${name}" is not a free parameter of "${owner}".`, name, parameters);
    const [low, high] = ranges[parameters.indexOf(name)];
    if (anywhere || (value >= low && value <= high)) continue;
    throw new InputError(`${name} = ${value} is outside the range [${low}, ${high}] that "${owner}" gives it.`);
  }
  return Object.fromEntries(free);
}

/** The values of these parameters, in order. It throws if one is missing. */
export function wholePoint(parameters: string[], values: Record<string, number>): number[] {
  const missing = parameters.filter((name) => !Object.hasOwn(values, name));
  if (missing.length > 0) throw new InputError(`Give a value for every free parameter: add ${missing.join(", ")}.`);
  return parameters.map((name) => values[name]);
}

/** What some weights do over the fit region, as found by trying them with made-up yields. */
export interface WeightSurvey extends Pick<Mixture, "isSignal" | "usesYield"> {
  /** The parameters on which no weight depends. */
  unused: string[];
  isEverPositive: boolean;
  hasFixedTotal: boolean;
}

export function surveyWeights(expressions: string[], { parameters, ranges }: ParameterSpace): WeightSurvey {
  const weights = expressions.map((text) => compileScalar(text, [...parameters, OWN_YIELD]));
  const variables: Range[] = [...ranges, [1, 2]];
  const trials = spreadPoints(variables, 50);
  const uses = weights.map((weight) =>
    variables.map((range, at) =>
      trials.some((trial) => !Object.is(weight(trial), weight(trial.with(at, along(range, 0.37))))),
    ),
  );
  const totals = trials.map((trial) => sum(weights.map((weight) => weight(trial)))).filter(Number.isFinite);
  return {
    isSignal: uses.map((own) => own.slice(0, -1).includes(true)),
    usesYield: uses.map((own) => own[parameters.length]),
    unused: parameters.filter((_, at) => !uses.some((own) => own[at])),
    isEverPositive: totals.some((total) => total > 0),
    // Shares written to a few digits, such as thirds, sum to 1 only roughly.
    hasFixedTotal: Math.max(...totals) - Math.min(...totals) <= 0.02 * Math.min(1, ...totals) + 1e-9 * totals[0],
  };
}

/** A mixture with one expression for the weight of each sample. */
export function weightedMixture(
  given: ParameterSpace & Pick<Mixture, "samples" | "training" | "pairs">,
  expressions: string[],
  { isSignal, usesYield, hasFixedTotal }: WeightSurvey,
): Mixture {
  const { samples, ranges } = given;
  return {
    ...given,
    // A strength is shown at 1, and a share, for which 1 leaves nothing else, at the middle of its range.
    nominal: ranges.map((range) => (range[0] < 1 && range[1] > 1 && !hasFixedTotal ? 1 : along(range, 0.5))),
    isSignal,
    usesYield,
    hasRate: !hasFixedTotal && (usesYield.includes(true) || samples.every(({ normalised }) => normalised)),
    async components(work) {
      const yields: number[] = [];
      for (const [at, sample] of samples.entries()) yields.push(usesYield[at] ? await sample.expectedYield(work) : 1);
      return {
        names: samples.map(({ name }) => name),
        factors: samples.map((_, own) => samples.map((_, other) => Number(other === own))),
        formula: { kind: "expressions", expressions, yields },
      };
    },
  };
}
