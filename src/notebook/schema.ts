import * as z from "zod";
import type { CardKind } from "../cards/card.ts";
import type { FieldRole } from "../cards/fields.ts";
import type { KeyPath } from "../runtime/errors.ts";

/** A node of a card's JSON Schema, which its zod schema generates. */
export interface Field {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Field>;
  required?: string[];
  additionalProperties?: Field | boolean;
  propertyNames?: Field;
  items?: Field | boolean;
  prefixItems?: Field[];
  anyOf?: Field[];
  oneOf?: Field[];
  role?: FieldRole["role"];
  /** Of a reference. */
  kinds?: string[];
}

const roots = new Map<CardKind, Field>();

export function rootField(kind: CardKind): Field {
  const root = roots.get(kind) ?? (z.toJSONSchema(kind.schema, { io: "input", unrepresentable: "any" }) as Field);
  roots.set(kind, root);
  return root;
}

/** The forms that a field may take, each with the field's own description, default and role. */
export function formsOf({ anyOf, oneOf, ...field }: Field): Field[] {
  const options = anyOf ?? oneOf;
  return options ? options.flatMap((option) => formsOf({ ...field, ...option })) : [field];
}

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function childOf(form: Field, step: string | number): Field[] {
  const named = form.properties && Object.hasOwn(form.properties, step) ? form.properties[step] : undefined;
  const child =
    typeof step === "number" ? (form.prefixItems?.[step] ?? form.items) : (named ?? form.additionalProperties);
  return typeof child === "object" ? formsOf(child) : [];
}

/** The forms allowed at a path. Numbers in the path are positions in lists. */
export const fieldsAt = (kind: CardKind, path: KeyPath): Field[] =>
  path.reduce((forms, step) => forms.flatMap((form) => childOf(form, step)), formsOf(rootField(kind)));

/** The keys that a mapping at this path may have. */
export const keysAt = (kind: CardKind, path: KeyPath): Map<string, Field> =>
  new Map(fieldsAt(kind, path).flatMap((form) => Object.entries(form.properties ?? {})));

/** The words and other fixed values allowed at this path. */
export const choicesAt = (kind: CardKind, path: KeyPath): unknown[] =>
  fieldsAt(kind, path).flatMap((form) => form.enum ?? (form.const === undefined ? [] : [form.const]));

export interface Reference {
  name: string;
  /** The kinds of card that it may name; any, if empty. */
  kinds: string[];
  path: KeyPath;
  /** Whether the name is the key at `path` or its value. */
  part: "key" | "value";
}

/** The names of other cards within a card's settings, which need not be valid. */
export function referencesIn(kind: CardKind, settings: unknown): Reference[] {
  const found: Reference[] = [];
  const note = (forms: (Field | undefined)[], name: string, path: KeyPath, part: Reference["part"]): void => {
    const form = forms.find((candidate) => candidate?.role === "reference");
    const isKeyword = forms.some((candidate) => candidate?.const === name || candidate?.enum?.includes(name));
    if (form && !isKeyword) found.push({ name, kinds: form.kinds ?? [], path, part });
  };
  const walk = (value: unknown, forms: Field[], path: KeyPath): void => {
    if (forms.length === 0) return;
    if (typeof value === "string") note(forms, value, path, "value");
    const entries = Array.isArray(value) ? value.entries() : Object.entries(isMapping(value) ? value : {});
    for (const [step, child] of entries) {
      if (typeof step === "string")
        note(
          forms.map((form) => form.propertyNames),
          step,
          [...path, step],
          "key",
        );
      walk(
        child,
        forms.flatMap((form) => childOf(form, step)),
        [...path, step],
      );
    }
  };
  walk(settings, formsOf(rootField(kind)), []);
  return found;
}
