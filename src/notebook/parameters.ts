import type { ParameterValue, ParameterValues } from "../cards/card.ts";
import { InputError, type KeyPath, unknownName } from "../runtime/errors.ts";
import { requireWithinLimit } from "../runtime/limits.ts";
import { isMapping } from "./schema.ts";
import type { Fault } from "./validation.ts";

/** `$name`, `${name}`, or `$$` for a dollar sign. */
const PLACEHOLDER = /\$(?:([A-Za-z_]\w*)|\{(\w+)\}|\$)/g;
const WHOLE_PLACEHOLDER = /^\$(?:([A-Za-z_]\w*)|\{(\w+)\})$/;

export const isParameterName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

export const unknownParameter = (name: string, known: string[]): InputError => {
  const prefix = known.find((candidate) => name.startsWith(`${candidate}_`));
  const complaint = `There is no parameter "${name}".`;
  if (prefix) return new InputError(`${complaint} To use "${prefix}" within a word, write \${${prefix}}.`);
  return unknownName(known.length > 0 ? complaint : `${complaint} Define it in a parameters card.`, name, known);
};

/** In `$a**2` or `$cut and x`, a value of several tokens must stay one operand; in a name or in quotes it is text. */
function needsParentheses(value: string, before: string, after: string): boolean {
  const inQuotes = /["'`]/.test(before.replace(/"[^"]*"|'[^']*'|`[^`]*`/g, ""));
  return !/^[\w.]+$/.test(value) && !inQuotes && !/[\w.]$/.test(before) && !/^\w/.test(after);
}

function fill(text: string, lookUp: (name: string) => ParameterValue, isExpression: () => boolean): unknown {
  const whole = WHOLE_PLACEHOLDER.exec(text);
  if (whole) return lookUp(whole[1] ?? whole[2]);
  let length = text.length;
  return text.replace(PLACEHOLDER, (match, bare?: string, braced?: string, at = 0) => {
    const name = bare ?? braced;
    if (name === undefined) return "$";
    const value = lookUp(name);
    if (typeof value === "object") throw new InputError(`"${name}" has several values, so write $${name} alone.`);
    const piece = String(value);
    length += piece.length;
    requireWithinLimit(length, "notebookBytes", "characters from parameters", "Shorten them.");
    return isExpression() && needsParentheses(piece, text.slice(0, at), text.slice(at + match.length))
      ? `(${piece})`
      : piece;
  });
}

/** `written` with each parameter's value in place of its name. */
export function substitute(
  written: unknown,
  lookUp: (name: string) => ParameterValue,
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
      return fill(value, lookUp, () => isExpression(path));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push({ path, error });
      return value;
    }
  };
  return { value: walk(written, []), faults };
}

/** Looks parameters up by name. One may be written in terms of others. */
export function parameterLookUp(written: ParameterValues): (name: string) => ParameterValue {
  const resolved = new Map<string, ParameterValue>();
  const resolving = new Set<string>();
  const lookUp = (name: string): ParameterValue => {
    if (!Object.hasOwn(written, name)) throw unknownParameter(name, Object.keys(written));
    const known = resolved.get(name);
    if (known !== undefined) return known;
    if (resolving.has(name)) throw new InputError(`The parameter "${name}" is defined by itself. Give it a value.`);
    resolving.add(name);
    const { value, faults } = substitute(written[name], lookUp);
    resolving.delete(name);
    if (faults.length > 0) throw faults[0].error;
    requireWithinLimit(JSON.stringify(value).length, "notebookBytes", "characters from parameters", "Shorten them.");
    resolved.set(name, value as ParameterValue);
    return value as ParameterValue;
  };
  return lookUp;
}
