import { CARD_KINDS } from "../../cards/kinds.ts";
import { FUNCTIONS } from "../../events/expressions/objects/calls.ts";
import { outlineOf } from "../../notebook/outline.ts";
import { choicesAt, fieldsAt } from "../../notebook/schema.ts";
import type { Span } from "../../notebook/types.ts";
import { type ColumnSource, columnsAt } from "./columns.ts";
import { describeColumn } from "./completion.ts";
import { type Cursor, cursorAt } from "./cursor.ts";
import { mentionsAt } from "./names.ts";
import { type Position, wordAround } from "./position.ts";
import { PARAMETERS } from "./templates.ts";

/** `code` may hold the user's text. `documentation` is our own Markdown. */
export interface Explanation {
  code: string;
  documentation?: string;
  /** The card whose result belongs below. */
  card?: string;
}

function explainName(position: Position): Explanation | undefined {
  const [mention] = mentionsAt(position);
  if (!mention || mention.of === "column") return undefined;
  const { name } = mention;
  const { cards, parameters } = outlineOf(position.source);
  if (mention.of === "card")
    return cards.has(name) ? { code: `${cards.get(name)?.syntax.kind}: ${name}`, card: name } : undefined;
  return Object.hasOwn(parameters, name) ? { code: `${name}: ${JSON.stringify(parameters[name])}` } : undefined;
}

function explainKind(word: string): Explanation | undefined {
  const kind = [...CARD_KINDS, PARAMETERS].find((candidate) => candidate.kind === word);
  return kind && { code: kind.example, documentation: kind.summary };
}

function explainKey({ kind, path }: Cursor, key: string): Explanation | undefined {
  const field = kind && fieldsAt(kind, [...path, key]).find(({ description }) => description);
  if (!kind || !field) return undefined;
  const choices = choicesAt(kind, [...path, key]).map((choice) => `\`${choice}\``);
  const lines = [
    field.description,
    choices.length > 1 && `Choices: ${choices.join(", ")}.`,
    field.default !== undefined && `Default: \`${JSON.stringify(field.default)}\`.`,
  ];
  return { code: `${key}:`, documentation: lines.filter(Boolean).join("\n\n") };
}

function explainFunction(name: string): Explanation | undefined {
  const forms = FUNCTIONS.filter((form) => form.name === name);
  if (forms.length === 0) return undefined;
  const documentation = forms.map(({ description }) => description).join("\n\n");
  return { code: forms.map(({ signature }) => signature).join("\n"), documentation };
}

async function explainColumn(cursor: Cursor, name: string, columnsOf: ColumnSource): Promise<Explanation | undefined> {
  const columns = await columnsAt(cursor, columnsOf);
  const column = columns.find((candidate) => candidate.name === name);
  return column && { code: `${name}: ${describeColumn(column)}` };
}

/** What the word at a position means. */
export async function explain(
  position: Position,
  columnsOf: ColumnSource,
): Promise<(Explanation & { span: Span }) | undefined> {
  const text = position.source.cells[position.cell];
  const { start, end } = wordAround(text, position.offset, /[\w.]/);
  const word = text.slice(start, end);
  const cursor = cursorAt(position);
  const explainWord = (): Explanation | undefined | Promise<Explanation | undefined> => {
    if (cursor?.part === "kind") return explainKind(word);
    if (cursor?.part === "key") return explainKey(cursor, word);
    if (!cursor?.kind || !fieldsAt(cursor.kind, cursor.path).some(({ role }) => role === "expression"))
      return undefined;
    return text[end] === "(" ? explainFunction(word) : explainColumn(cursor, word, columnsOf);
  };
  const explanation = explainName(position) ?? (await explainWord());
  return explanation && { ...explanation, span: { cell: position.cell, start, end } };
}
