import type { ParameterValue, ParameterValues } from "../cards/card.ts";
import { IN_DOLLARS } from "../cards/style/tex.ts";
import { InputError, type KeyPath, unknownName } from "../runtime/errors.ts";
import { requireWithinLimit } from "../runtime/limits.ts";
import { isMapping } from "./schema.ts";
import type { Fault } from "./validation.ts";

/** `$name`, `${name}`, or `$$` for a dollar sign. */
const PLACEHOLDER = /\$(?:([A-Za-z_]\w*)|\{(\w+)\}|\$)/g;
const WHOLE_PLACEHOLDER = /^\$(?:([A-Za-z_]\w*)|\{(\w+)\})$/;

/** A parameter's value. For an expression, the parameters within that value each stay one operand. */
export type LookUp = (name: string, forExpression?: boolean) => ParameterValue;

/** The parameter's name, if the text is nothing but `$name`. */
export const wholeParameter = (text: string): string | undefined => WHOLE_PLACEHOLDER.exec(text)?.slice(1).join("");

/** The keys whose text goes into figures, where a pair of dollar signs may hold TeX. */
const LABEL_KEYS = new Set<unknown>(["label", "labels", "heading", "experiment", "title"]);
const PLACEHOLDER_OR_FORMULA = new RegExp(`\\$\\$|${IN_DOLLARS}`, "g");

/** Doubles the dollar signs around formulae, so that they stay. In `$a$b` and `$a-$b` they start parameters. */
const keepingFormulae = (text: string): string =>
  text.replace(PLACEHOLDER_OR_FORMULA, (match, inner: string | undefined, at: number) => {
    const isFormula = inner !== undefined && (/[\\^]|_\{/.test(inner) || !/[\w{]/.test(text.charAt(at + match.length)));
    return isFormula ? `$${match}$` : match;
  });

export const isParameterName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

export const unknownParameter = (name: string, known: string[]): InputError => {
  const prefix = known.find((candidate) => name.startsWith(`${candidate}_`));
  const complaint = `There is no parameter "${name}".`;
  if (prefix) return new InputError(`${complaint} To use "${prefix}" within a word, write \${${prefix}}.`);
  return unknownName(known.length > 0 ? complaint : `${complaint} Define it in a parameters card.`, name, known);
};

/** Whether a stretch of an expression stands alone as an operand, and is not a part of a name or of quoted text. */
function operandTest(text: string): (start: number, end: number) => boolean {
  const bare = text.replace(/"[^"]*"|'[^']*'|`[^`]*`/g, (quoted) => "_".repeat(quoted.length));
  return (start, end) => !/[\w.]/.test(bare.charAt(start - 1)) && !/\w/.test(bare.charAt(end));
}

function fill(text: string, lookUp: LookUp, isExpression: boolean): unknown {
  const whole = wholeParameter(text);
  if (whole) return lookUp(whole, isExpression);
  const standsAlone = isExpression ? operandTest(text) : () => false;
  let length = text.length;
  return text.replace(PLACEHOLDER, (match, bare?: string, braced?: string, at = 0) => {
    const name = bare ?? braced;
    if (name === undefined) return "$";
    const isOperand = standsAlone(at, at + match.length);
    const value = lookUp(name, isOperand);
    if (typeof value === "object") throw new InputError(`"${name}" has several values, so write $${name} alone.`);
    const piece = String(value);
    length += piece.length;
    requireWithinLimit(length, "notebookBytes", "characters from parameters", "Shorten them.");
    // In `$a**2` or `$cut and x`, a value of several tokens must stay one operand.
    return isOperand && !/^[\w.]+$/.test(piece) ? `(${piece})` : piece;
  });
}

/** `written` with each parameter's value in place of its name. */
export function substitute(
  written: unknown,
  lookUp: LookUp,
  isExpression: (path: KeyPath) => boolean = () => false,
): { value: unknown; faults: Fault[] } {
  const faults: Fault[] = [];
  const walk = (value: unknown, path: KeyPath): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => walk(item, [...path, index]));
    if (isMapping(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [walk(key, path), walk(item, [...path, key])]),
      );
    }
    if (typeof value !== "string" || !value.includes("$")) return value;
    try {
      return fill(path.some((key) => LABEL_KEYS.has(key)) ? keepingFormulae(value) : value, lookUp, isExpression(path));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push({ path, error });
      return value;
    }
  };
  return { value: walk(written, []), faults };
}

/** Looks parameters up by name. One may be written in terms of others. */
export function parameterLookUp(written: ParameterValues): LookUp {
  const resolved = new Map<string, ParameterValue>();
  const resolving = new Set<string>();
  const lookUp: LookUp = (name, forExpression = false) => {
    if (!Object.hasOwn(written, name)) throw unknownParameter(name, Object.keys(written));
    const use = `${name} ${forExpression}`;
    const known = resolved.get(use);
    if (known !== undefined) return known;
    if (resolving.has(name)) throw new InputError(`The parameter "${name}" is defined by itself. Give it a value.`);
    resolving.add(name);
    const { value, faults } = substitute(written[name], lookUp, () => forExpression);
    resolving.delete(name);
    if (faults.length > 0) throw faults[0].error;
    requireWithinLimit(JSON.stringify(value).length, "notebookBytes", "characters from parameters", "Shorten them.");
    resolved.set(use, value as ParameterValue);
    return value as ParameterValue;
  };
  return lookUp;
}

/** The rest of each text in `written` that uses this parameter, from just after its name. */
export function textsAfter(name: string, written: unknown): string[] {
  if (typeof written === "object") return Object.values(written ?? {}).flatMap((item) => textsAfter(name, item));
  const uses = [...String(written).matchAll(PLACEHOLDER)].filter(([, bare, braced]) => (bare ?? braced) === name);
  return uses.map((use) => use.input.slice(use.index + use[0].length));
}
