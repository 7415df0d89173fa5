import type * as z from "zod";
import type { CardKind } from "../cards/card.ts";
import { InputError, type KeyPath, unknownName } from "../runtime/errors.ts";
import { choicesAt, fieldsAt, isMapping, keysAt } from "./schema.ts";

/** A problem within a card, before it is placed in the notebook's text. */
export interface Fault {
  path: KeyPath;
  part?: "key" | "value";
  error: InputError;
}

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list, such as [a, b]",
  object: "a mapping, such as {key: value}",
};

function shown(value: unknown): string {
  if (value === null) return "empty";
  if (typeof value === "string") return `"${value.slice(0, 60)}"`;
  return Array.isArray(value) ? "a list" : isMapping(value) ? "a mapping" : String(value);
}

const labelOf = (path: KeyPath): string =>
  path.map((step, i) => (typeof step === "number" ? `[${step}]` : i > 0 ? `.${step}` : step)).join("");

export const valueAt = (settings: unknown, path: KeyPath): unknown =>
  path.reduce((value, step) => (value as Record<string | number, unknown> | undefined)?.[step], settings);

function wrongValue(kind: CardKind, path: KeyPath, value: unknown, expected?: string): InputError {
  const forms = fieldsAt(kind, path);
  const meaning = forms.find((form) => form.description)?.description ?? "";
  if (value === undefined) return new InputError(`This ${kind.kind} needs "${labelOf(path)}". ${meaning}`.trim());
  const choices = choicesAt(kind, path).map(String);
  const complaint = `"${labelOf(path)}" cannot be ${shown(value)}.`;
  if (choices.length > 0 && typeof value === "string") return unknownName(complaint, value, choices);
  const types = forms.flatMap((form) => {
    if (form.enum || form.const !== undefined) return [];
    return form.role === "expression"
      ? ["an expression"]
      : [form.type ?? []].flat().map((type) => TYPE_NAMES[type] ?? type);
  });
  const wanted = [...new Set([...choices, ...types])].join(", or ") || TYPE_NAMES[expected ?? ""] || "another value";
  return new InputError(`${complaint} Give ${wanted}.`);
}

function outOfRange(issue: z.core.$ZodIssueTooBig | z.core.$ZodIssueTooSmall, label: string, value: unknown): string {
  const [bound, closed, open] =
    issue.code === "too_big" ? [issue.maximum, "at most", "below"] : [issue.minimum, "at least", "above"];
  const rule = `${issue.inclusive === false ? open : closed} ${bound.toLocaleString("en-US", { maximumFractionDigits: 20 })}`;
  if (typeof value === "number") return `"${label}" must be ${rule}, and is ${value}.`;
  return `"${label}" must have ${rule} ${typeof value === "string" ? "character(s)" : "item(s)"}.`;
}

/** Of a union's alternatives, the one that the user seems to have meant, unless the value fits none of them. */
function intendedBranch(branches: Issue[][]): Issue[] | undefined {
  const isMismatch = (issue: Issue): boolean =>
    issue.path.length === 0 &&
    (issue.code === "invalid_union"
      ? !intendedBranch(issue.errors)
      : ["invalid_type", "invalid_value"].includes(issue.code));
  return branches.filter((issues) => !issues.some(isMismatch)).sort((a, b) => a.length - b.length)[0];
}

function unknownKey(owner: string, key: string, known: string[]): InputError {
  const complaint = `${owner} has no key "${key}".`;
  // Within braces, YAML takes `events:5` for one key without a value.
  const [before] = key.split(":");
  if (before === key || !known.includes(before)) return unknownName(complaint, key, known);
  const suggestion = { wrong: key, right: key.replace(":", ": ") };
  return new InputError(`${complaint} Put a space after the colon.`, { suggestion });
}

function faultsOf(kind: CardKind, settings: unknown, issue: Issue, within: KeyPath): Fault[] {
  const path = [...within, ...(issue.path as KeyPath)];
  const value = valueAt(settings, path);
  const isOurs = !/^(Invalid|Too (big|small)|Unrecognized)/.test(issue.message);
  if (isOurs && issue.code !== "unrecognized_keys") return [{ path, error: new InputError(issue.message) }];
  switch (issue.code) {
    case "unrecognized_keys": {
      const owner = path.length > 0 ? `"${labelOf(path)}"` : `A ${kind.kind}`;
      const known = [...keysAt(kind, path).keys()];
      return issue.keys.map((key) => ({
        path: [...path, key],
        part: "key",
        error: unknownKey(owner, key, known),
      }));
    }
    case "invalid_union": {
      const branch = intendedBranch(issue.errors);
      if (branch) return branch.flatMap((inner) => faultsOf(kind, settings, inner, path));
      return [{ path, error: wrongValue(kind, path, value) }];
    }
    case "invalid_type":
      return [{ path, error: wrongValue(kind, path, value, issue.expected) }];
    case "invalid_value":
      return [{ path, error: wrongValue(kind, path, value) }];
    case "too_big":
    case "too_small":
      return [{ path, error: new InputError(outOfRange(issue, labelOf(path), value)) }];
    default:
      return [{ path, error: new InputError(`"${labelOf(path)}" cannot be ${shown(value)}. ${issue.message}.`) }];
  }
}

/** The settings with their defaults, or all that is wrong with them. */
export function validate(kind: CardKind, written: unknown): { settings?: unknown; faults: Fault[] } {
  const parsed = kind.schema.safeParse(written, { jitless: true });
  if (parsed.success) return { settings: parsed.data, faults: [] };
  const faults = parsed.error.issues.flatMap((issue) => faultsOf(kind, written, issue, []));
  // A misspelt key is one slip, and not a missing key as well.
  const misspelt = faults.flatMap(({ path, part, error }) => {
    const meant = part === "key" ? error.details.suggestion?.right.split(":")[0] : undefined;
    return meant === undefined ? [] : labelOf([...path.slice(0, -1), meant]);
  });
  return {
    faults: faults.filter(({ path }) => !misspelt.includes(labelOf(path)) || valueAt(written, path) !== undefined),
  };
}
