import { sum } from "../numerics/vectors.ts";
import { monomialsOf } from "../ratios/morphing/polynomial.ts";
import { coefficientsOf, type Parameterisation } from "../ratios/parameterisation.ts";
import { spreadToEdges } from "../ratios/region.ts";
import { InputError } from "../runtime/errors.ts";
import {
  type BinnedModel,
  type Channel,
  coefficientOf,
  type Modifier,
  scaledTemplate,
  settingsOf,
  type TemplateCovariance,
} from "./model.ts";

/** A number times a product of distinct parameters. */
interface Term {
  factor: number;
  parameters: string[];
}

/** The terms are found from the coefficients at all 2ⁿ corners of a cube. */
const MOST_PARAMETERS = 12;
/** Relative to the largest coefficient, which may be the remainder of much larger weights. */
const ROUNDING = 1e-8;

/** Each coefficient as a sum of terms, if it is one, by Möbius inversion over the corners of the unit cube. */
function termsOf(parameterisation: Parameterisation): Term[][] | undefined {
  const { parameters, ranges, nominal, normalised } = parameterisation;
  if (parameters.length > MOST_PARAMETERS) return undefined;
  const coefficients = coefficientsOf({ ...parameterisation, normalised: false });
  const has = (subset: number, at: number): boolean => ((subset >> at) & 1) === 1;
  const factors = Array.from({ length: 2 ** parameters.length }, (_, subset) =>
    coefficients(parameters.map((_, at) => Number(has(subset, at)))),
  );
  const size = Math.max(...factors.flat().map(Math.abs));
  for (const at of parameters.keys()) {
    for (const [subset, own] of factors.entries()) {
      if (has(subset, at)) factors[subset] = own.map((factor, k) => factor - factors[subset ^ (1 << at)][k]);
    }
  }
  for (const point of spreadToEdges(ranges, 20 * ranges.length)) {
    const products = factors.map((_, subset) =>
      point.reduce((all, value, at) => (has(subset, at) ? all * value : all), 1),
    );
    const allowed = ROUNDING * size * sum(products.map(Math.abs));
    const agrees = (value: number, k: number): boolean =>
      Math.abs(value - sum(factors.map((own, subset) => own[k] * products[subset]))) <= allowed;
    if (!coefficients(point).every(agrees)) return undefined;
  }
  // A fit of the shapes alone has a free total, which takes up the change of the coefficients' sum.
  const unit = normalised ? sum(coefficients(nominal)) : 1;
  return factors[0].map((_, k) =>
    factors
      .map((own, subset) => ({ factor: own[k] / unit, parameters: parameters.filter((_, at) => has(subset, at)) }))
      .filter(({ factor }) => Math.abs(factor * unit) > 1e-13 * size),
  );
}

export function isLinear(parameterisation: Parameterisation): boolean {
  const monomials = monomialsOf(parameterisation);
  if (monomials) return monomials.every(({ factors }) => factors.length <= 1);
  return termsOf(parameterisation)?.every((terms) => terms.every(({ parameters }) => parameters.length <= 1)) ?? false;
}

function expandedChannel(channel: Channel, terms: Map<string, Term[][]>): Channel {
  const parts = channel.templates.flatMap((template, origin) => {
    const coefficient = coefficientOf(template);
    if (!coefficient) return [{ origin, factor: 1, template }];
    const own = (terms.get(coefficient.name) as Term[][])[coefficient.index];
    return own.map(({ factor, parameters }) => {
      const { name, yields, modifiers } = scaledTemplate(template, factor);
      const normfactors = parameters.map((parameter): Modifier => ({ name: parameter, type: "normfactor" }));
      const others = modifiers.filter(({ type }) => type !== "coefficient");
      const label = own.length > 1 ? [name, ...parameters].join(" × ") : name;
      return { origin, factor, template: { name: label, yields, modifiers: [...others, ...normfactors] } };
    });
  });
  const covariances = channel.covariances?.flatMap(({ first, second, values }) =>
    parts.flatMap((one, at) =>
      parts.flatMap((other, beside): TemplateCovariance[] =>
        one.origin === first && other.origin === second && at <= beside
          ? [{ first: at, second: beside, values: values.map((value) => value * one.factor * other.factor) }]
          : [],
      ),
    ),
  );
  return { ...channel, templates: parts.map(({ template }) => template), covariances };
}

/**
 * The same likelihood with `normfactor`s in place of coefficients, as HistFactory can say it: a template whose
 * coefficient is a + bμ becomes two. Unless each is linear in every parameter, it throws with the `remedy`.
 */
export function withNormfactors(model: BinnedModel, remedy: string): BinnedModel {
  const { parameterisations = {}, ...rest } = model;
  const entries = Object.entries(parameterisations);
  if (entries.length === 0) return model;
  const terms = new Map(
    entries.map(([name, own]) => {
      const found = termsOf(own);
      if (found) return [name, found];
      throw new InputError(`The yields of "${name}" are not linear in ${own.parameters.join(" and in ")}. ${remedy}`);
    }),
  );
  const ranges = entries.flatMap(([, { parameters, ranges, nominal }]) =>
    parameters.map((name, at) => [
      name,
      { ...settingsOf(model, name), inits: [nominal[at]], bounds: [[...ranges[at]]] },
    ]),
  );
  return {
    ...rest,
    channels: model.channels.map((channel) => expandedChannel(channel, terms)),
    parameters: { ...model.parameters, ...Object.fromEntries(ranges) },
  };
}
