import fs from "node:fs/promises";
import path from "node:path";
import type { CardKind } from "../../cards/card.ts";
import type { ColumnInfo } from "../../events/columns.ts";
import { FUNCTIONS } from "../../events/expressions/objects/calls.ts";
import { COMPONENTS } from "../../events/expressions/objects/vectors.ts";
import { treesOf } from "../../events/formats/registry.ts";
import { outlineOf } from "../../notebook/outline.ts";
import { parameterLookUp, substitute } from "../../notebook/parameters.ts";
import { choicesAt, type Field, fieldsAt, formsOf, keysAt } from "../../notebook/schema.ts";
import { NotebookState } from "../../notebook/state.ts";
import type { NotebookSource, Span } from "../../notebook/types.ts";
import { columnExpression } from "../wizard/features.ts";
import { cardText } from "./card-text.ts";
import { type ColumnSource, cardsHolding, columnsAt } from "./columns.ts";
import { type Cursor, cursorAt, takesParameter } from "./cursor.ts";
import { type Position, wordAround } from "./position.ts";
import { templatesFor } from "./templates.ts";

export interface Completion {
  label: string;
  role: "template" | "key" | "choice" | "card" | "parameter" | "column" | "function" | "tree" | "file" | "folder";
  /** By default, the label. For a template or a function it is a snippet. */
  insert?: string;
  detail?: string;
  documentation?: string;
}

export interface Completions {
  /** What a completion replaces. */
  span: Span;
  items: Completion[];
}

export const describeColumn = ({ type, list, stored }: ColumnInfo): string =>
  `${list ? "list of " : ""}${stored ?? type}`;

function cardNames(source: NotebookSource, forms: (Field | undefined)[], own: string | undefined): Completion[] {
  const reference = forms.find((form) => form?.role === "reference");
  if (!reference) return [];
  return [...outlineOf(source).cards.values()]
    .filter(
      ({ name, kind }) => name !== own && (!reference.kinds?.length || reference.kinds.includes(kind?.kind ?? "")),
    )
    .map(({ name, kind }) => ({ label: name, role: "card", detail: kind?.kind }));
}

function keys(kind: CardKind, { card, path: place, mended }: Cursor, hasColon: boolean): Completion[] {
  const named = [...keysAt(kind, place)]
    .filter(([key]) => !card.document.hasIn([...place, key]))
    .map(([label, field]): Completion => {
      const documentation = formsOf(field).find((form) => form.description)?.description;
      return { label, role: "key", insert: hasColon ? label : `${label}: `, documentation };
    });
  const keyForms = fieldsAt(kind, place).map((form) => form.propertyNames);
  return [...named, ...cardNames(mended, keyForms, card.name)];
}

async function files(source: NotebookSource, typedFolder: string): Promise<Completion[]> {
  // On Windows, listing such a path would reach out to the network.
  if (/^[\\/]{2}/.test(typedFolder)) return [];
  const folder = path.resolve(path.dirname(source.path), typedFolder);
  const entries = await fs.readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries
    .filter(({ name }) => !/^\.|\.mll(\.results)?$/.test(name))
    .map((entry) =>
      entry.isDirectory() ? { label: `${entry.name}/`, role: "folder" } : { label: entry.name, role: "file" },
    );
}

/** The trees of the first of a sample's files. */
async function trees({ card, path: place, mended }: Cursor): Promise<Completion[]> {
  const [sample] = cardsHolding(card, place).owners;
  const { outline, files: dataFiles } = new NotebookState(mended);
  const [pattern] = [substitute(sample?.value?.file, parameterLookUp(outline.parameters)).value].flat();
  const found = dataFiles.matching(String(pattern)).then(([first]) => treesOf(first.path));
  const names = await found.catch(() => []);
  return names.map((label) => ({ label, role: "tree", insert: cardText({ label }).slice("label: ".length) }));
}

const columnCompletion = (column: ColumnInfo): Completion => ({
  label: column.name,
  role: "column",
  insert: columnExpression(column.name).replaceAll("$", () => "$$"),
  detail: describeColumn(column),
});

/** The fields that may follow `jets[0].` or `pairs[0].a.`. After round brackets, they are those of a four-vector. */
function fieldsAfter(before: string, columns: ColumnInfo[]): Completion[] {
  let bare = before;
  while (/\[[^[\]]*\]/.test(bare)) bare = bare.replace(/\[[^[\]]*\]/g, "");
  const owner = /[\w.]*\.(?=\w*$)/.exec(bare)?.[0] ?? "";
  const own = columns.flatMap(({ name }) => (name.startsWith(owner) ? name.slice(owner.length).split(".")[0] : []));
  return [...new Set(own.length > 0 ? own : COMPONENTS)].map((label) => ({ label, role: "column" }));
}

/** One for each name, with all its forms in the documentation. */
const FUNCTION_COMPLETIONS = [...new Set(FUNCTIONS.map(({ name }) => name))].map((name): Completion => {
  const forms = FUNCTIONS.filter((form) => form.name === name);
  const documentation = forms.map(({ signature, description }) => `\`${signature}\`\n\n${description}`).join("\n\n");
  return { label: name, role: "function", insert: `${name}($1)`, detail: forms[0].signature, documentation };
});

const PI: Completion = { label: "pi", role: "choice", detail: "π" };

const parameters = (source: NotebookSource): Completion[] =>
  Object.entries(outlineOf(source).parameters).map(([label, value]) => ({
    label,
    role: "parameter",
    detail: JSON.stringify(value),
  }));

const templates = async (source: NotebookSource, columnsOf: ColumnSource, hasColon: boolean): Promise<Completion[]> =>
  (await templatesFor(source, columnsOf)).map(({ kind, summary, snippet }) => ({
    label: kind,
    role: "template",
    insert: hasColon ? kind : snippet,
    documentation: summary,
  }));

/** What may be typed at a position: a card, a key, a value, a name, a path, a tree, a function or a column. */
export async function complete(position: Position, columnsOf: ColumnSource): Promise<Completions> {
  const { source, cell, offset } = position;
  const text = source.cells[cell];
  const offer = (items: Completion[], character = /[\w.]/): Completions => ({
    span: { cell, ...wordAround(text, offset, character) },
    items,
  });
  const cursor = cursorAt(position);
  if (!cursor) return offer([]);
  const before = text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
  if (/\$\{?\w*$/.test(before)) return offer(parameters(source), /\w/);
  const hasColon = /^\w*:/.test(text.slice(offset));
  const { kind, card, part, path: place } = cursor;
  if (part === "kind") return offer(await templates(source, columnsOf, hasColon));
  if (!kind || part === "name") return offer([]);
  if (takesParameter(kind.kind, part, place)) return offer(parameters(source));
  if (part === "key") return offer(keys(kind, cursor, hasColon));

  const forms = fieldsAt(kind, place);
  if (forms.some(({ role }) => role === "file")) {
    const typed = /[^\s"'[,]*$/.exec(before)?.[0] ?? "";
    return offer(await files(source, typed.slice(0, typed.lastIndexOf("/") + 1)), /[^\s"'[\],/]/);
  }
  if (forms.some(({ role }) => role === "expression")) {
    // A decimal point is no reason to offer names.
    if (/(?<![\w.])\d+\.\d*$/.test(before)) return offer([]);
    const columns = await columnsAt(cursor, columnsOf);
    if (/[\])]\.[\w.]*$/.test(before)) return offer(fieldsAfter(before, columns), /\w/);
    return offer([...columns.map(columnCompletion), PI, ...FUNCTION_COMPLETIONS]);
  }
  if (kind.kind === "sample" && place.at(-1) === "tree") return offer(await trees(cursor), /[^\s:{},]/);
  const truthValues = forms.some((form) => form.type === "boolean" && form.const === undefined) ? [true, false] : [];
  const choices = [...choicesAt(kind, place), ...truthValues].map((choice): Completion => {
    return { label: String(choice), role: "choice" };
  });
  // The first word of a list's item may begin a mapping.
  const itemKeys = typeof place.at(-1) === "number" ? keys(kind, cursor, false) : [];
  return offer([...choices, ...cardNames(source, forms, card.name), ...itemKeys]);
}
