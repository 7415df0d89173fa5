import { InputError, unknownName } from "../../runtime/errors.ts";
import { compileNumber } from "./compile.ts";
import { columnFormula, type Formula } from "./formula.ts";
import { BUILTINS } from "./functions.ts";
import { quoted } from "./syntax.ts";

/**
 * Compiles an expression of named numbers, such as a mixture's weight. The function takes their values in the order
 * of `names`, and allocates nothing.
 */
export function compileScalar(text: string, names: readonly string[]): (values: ArrayLike<number>) => number {
  const root = compileNumber(text, {
    find: (name) => (names.includes(name) ? columnFormula(name, { of: "number", list: false }) : undefined),
    unknown: (name) => unknownName(`${quoted(text)} uses "${name}", which is not a free parameter.`, name, names),
  });
  const inputs = names.map(() => new Float64Array(1));
  const steps: (() => void)[] = [];
  const slots = new Map<string, Float64Array>();
  const cellOf = (formula: Formula): Float64Array => {
    if (formula.kind === "column") return inputs[names.indexOf(formula.name)];
    if (formula.kind === "constant") return Float64Array.of(Number(formula.value));
    const known = slots.get(formula.key);
    if (known) return known;
    const { loop } = BUILTINS[formula.builtin];
    if (!loop) throw new InputError(`${quoted(text)} may use only arithmetic and functions of single numbers.`);
    const out = new Float64Array(1);
    steps.push(loop.bind(undefined, out, ...formula.args.map(cellOf)));
    slots.set(formula.key, out);
    return out;
  };
  const result = cellOf(root);
  return (values) => {
    for (let index = 0; index < inputs.length; index++) inputs[index][0] = values[index];
    for (const step of steps) step();
    return result[0];
  };
}
