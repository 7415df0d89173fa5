// Choosing the pair or triple nearest a mass is the commonest use of combinations, and needs no list of them.
import type { Formula } from "../formula.ts";
import { BUILTINS } from "../functions.ts";
import type { Call } from "./values.ts";

/** The arguments of a formula, if it calls this function. */
const argsOf = (formula: Formula | undefined, name: string): Formula[] =>
  formula?.kind === "call" && BUILTINS[formula.builtin].name === name ? formula.args : [];

/** For `argmin(abs(mass - target))` over all the combinations of one list, the same position from one loop. */
export function nearestCombination(call: Call, distances: Formula): Formula | undefined {
  const sides = argsOf(argsOf(distances, "abs")[0], "-");
  const [mass, target] = sides[0]?.type.list ? sides : sides.toReversed();
  if (!target || target.type.list) return undefined;
  const terms = argsOf(mass, "drawn mass");
  const [, size, shape] = argsOf(terms[4], "combination places");
  if (size?.kind !== "constant" || terms.length !== 5 * Number(size.value)) return undefined;
  const expected = (at: number): Formula =>
    at % 5 < 4 ? terms[at % 5] : call("combination places", Math.floor(at / 5), size, shape);
  if (terms.some(({ key }, at) => key !== expected(at).key)) return undefined;
  return call("nearest combination", size, target, shape, ...terms.slice(0, 4));
}

/** The same places, where they are those of one combination, without the places of all the others. */
export function directPlaces(call: Call, places: Formula): Formula {
  const [all, position] = argsOf(places, "list item");
  const combination = argsOf(all, "combination places");
  return combination.length > 0 ? call("combination place", ...combination, position) : places;
}
