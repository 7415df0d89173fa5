import { unknownName } from "../../runtime/errors.ts";
import type { PlanContext } from "../card.ts";
import type { Mixture } from "./product.ts";

/** The mixture that a card names, with a problem recorded unless it has parameters and can be trained. */
export function trainableMixture(name: string, context: PlanContext): Mixture {
  const mixture = context.input<Mixture>(name);
  if (mixture.parameters.length === 0) context.problem(["mixture"], `"${name}" has no parameters. Give it \`free\`.`);
  if (mixture.training.features.length === 0)
    context.problem(["mixture"], `"${name}" has nothing to learn from. Give it \`features\`.`);
  return mixture;
}

/** The parameters that are written at a key, each as its index and its value. */
export function namedValues(
  { name: owner, parameters, held }: Mixture,
  key: string,
  written: Record<string, number>,
  context: PlanContext,
): [parameter: number, value: number][] {
  return Object.entries(written).flatMap(([name, value]): [number, number][] => {
    if (parameters.includes(name)) return [[parameters.indexOf(name), value]];
    // A morphing's point may repeat the couplings that it holds fixed.
    if (held?.get(name) === value) return [];
    context.problem([key, name], unknownName(`"${name}" is not a free parameter of "${owner}".`, name, parameters));
    return [];
  });
}

/** The value of every parameter, as written at a key. */
export function wholePoint(
  mixture: Mixture,
  key: string,
  written: Record<string, number>,
  context: PlanContext,
): number[] {
  const values = new Map(namedValues(mixture, key, written, context));
  const missing = mixture.parameters.filter((_, parameter) => !values.has(parameter));
  if (missing.length > 0) context.problem([key], `Give a value for every free parameter: add ${missing.join(", ")}.`);
  return mixture.parameters.map((_, parameter) => values.get(parameter) ?? Number.NaN);
}
