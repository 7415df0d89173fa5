// Which columns the expressions of a card can read, and where a defined column is named.
import { type Scalar, visit } from "yaml";
import { CARD_KINDS } from "../../cards/kinds.ts";
import type { ColumnInfo } from "../../events/columns.ts";
import { fieldsAt, isMapping, referencesIn } from "../../notebook/schema.ts";
import type { CardSyntax } from "../../notebook/syntax.ts";
import type { NotebookSource, Span } from "../../notebook/types.ts";
import type { KeyPath } from "../../runtime/errors.ts";
import { commonColumns } from "../wizard/features.ts";
import { type Cursor, cardsIn, pathTo } from "./cursor.ts";

/** The columns of a sample, even while its card has problems. */
export type ColumnSource = (source: NotebookSource, sample: string) => Promise<ColumnInfo[]>;

const kindOf = (card: CardSyntax) => CARD_KINDS.find(({ kind }) => kind === card.kind);

/** The expressions of a mixture's weights and of a generator's density are in other variables. */
function readsColumns(card: CardSyntax, path: KeyPath): boolean {
  const kind = kindOf(card);
  if (!kind || path[0] === "components" || path[0] === "generate") return false;
  return fieldsAt(kind, path).some(({ role }) => role === "expression");
}

/** The nearest samples that a card names, itself or through other cards. Systematics never touch the observed data. */
function samplesBehind(card: CardSyntax, cards: CardSyntax[], path: KeyPath = []): CardSyntax[] {
  const reached = new Set([card]);
  for (const user of reached) {
    const kind = kindOf(user);
    if (!kind || (user !== card && user.kind === "sample")) continue;
    for (const reference of referencesIn(kind, user.value)) {
      const input = cards.find(({ name, kind: own }) => name === reference.name && own !== "parameters");
      if (input && !(path[0] === "systematics" && reference.path[0] === "observed")) reached.add(input);
    }
  }
  return [...reached].filter((other) => other !== card && other.kind === "sample");
}

export const definedBy = ({ kind, value }: CardSyntax): string[] =>
  kind === "sample" && isMapping(value?.define) ? Object.keys(value.define) : [];

/** The columns that all of these samples have. One that cannot be read yet is passed over. */
export async function sharedColumns(
  source: NotebookSource,
  samples: string[],
  columnsOf: ColumnSource,
): Promise<ColumnInfo[]> {
  const each = await Promise.all(samples.map((name) => columnsOf(source, name)));
  return commonColumns(each.filter(({ length }) => length > 0));
}

/** The columns that the expression at the cursor may use. A card that names no sample yet gets those of all. */
export async function columnsAt({ card, path, mended }: Cursor, columnsOf: ColumnSource): Promise<ColumnInfo[]> {
  if (!readsColumns(card, path)) return [];
  const cards = cardsIn(mended);
  const behind = card.kind === "sample" ? [card] : samplesBehind(card, cards, path);
  const samples = behind.length > 0 ? behind : cards.filter(({ kind }) => kind === "sample");
  const columns = await sharedColumns(
    mended,
    samples.flatMap(({ name }) => name ?? []),
    columnsOf,
  );
  const defined = definedBy(card);
  const notYet = path[0] === "define" ? defined.slice(defined.indexOf(String(path[1]))) : [];
  return columns.filter(({ name }) => !notYet.includes(name));
}

/** In order: text in quotes; a parameter; a number; a name in backticks; a name that is not called. */
const TOKENS =
  /"[^"]*"|'[^']*'|\$\{?\w+\}?|(?<![\w\])])\.?\d[\w.]*|`(?<quoted>[^`]+)`|(?<plain>\.?[\p{L}_][\p{L}\p{N}_.]*)(?<call>\s*\()?/gu;

/** One place where an expression, a `define` or a `shift` names a column. */
export interface ColumnUse {
  name: string;
  span: Span;
  /** `stored` is a column of the files. */
  role: "definition" | "defined" | "stored";
}

function namesIn({ cell, text }: CardSyntax, node: Scalar): { name: string; span: Span }[] {
  const quotes = node.type === "QUOTE_DOUBLE" || node.type === "QUOTE_SINGLE" ? 1 : 0;
  const [from, to] = node.range ?? [0, 0];
  // A quote that YAML needs doubled or escaped is still one quote of the expression.
  const written = text.slice(from + quotes, to - quotes).replace(node.type === "QUOTE_SINGLE" ? /''/g : /\\"/g, ' "');
  return [...written.matchAll(TOKENS)].flatMap(({ 0: whole, index, groups }) => {
    const name = groups?.quoted ?? (groups?.call ? undefined : groups?.plain);
    const start = from + quotes + index;
    return name === undefined ? [] : { name, span: { cell, start, end: start + whole.length } };
  });
}

function scalarsOf(card: CardSyntax): { node: Scalar; path: KeyPath; isKey: boolean }[] {
  const scalars: ReturnType<typeof scalarsOf> = [];
  visit(card.document, {
    Scalar: (place, node, ancestors) =>
      void scalars.push({ node, path: pathTo(node, ancestors), isKey: place === "key" }),
  });
  return scalars;
}

/** The parameter whose value stands at this path: in a `parameters` card, or among a scan's values. */
function parameterAt({ kind }: CardSyntax, [key, second, third]: KeyPath): unknown {
  if (kind === "scan" && key === "points") return third;
  return kind === "parameters" || (kind === "scan" && key === "over") ? second : undefined;
}

/** Every column that the cards name, also within the parameters that their expressions use. */
export function columnUsesIn(cards: CardSyntax[]): ColumnUse[] {
  const scalars = cards.flatMap((card) => scalarsOf(card).map((scalar) => ({ card, ...scalar })));
  const inputs = new Map(cards.map((card) => [card, samplesBehind(card, cards)]));
  const definedBehind = (card: CardSyntax): Set<string> => {
    const samples = new Set(inputs.get(card));
    for (const sample of samples) for (const part of inputs.get(sample) ?? []) samples.add(part);
    return new Set([...samples].flatMap(definedBy));
  };
  const inherited = new Map(cards.map((card) => [card, definedBehind(card)]));
  const uses = new Map<string, ColumnUse>();
  const note = (use: ColumnUse): void => void uses.set(JSON.stringify(use.span), use);
  for (const { card, node, path, isKey } of scalars) {
    const defined = definedBy(card);
    const above = path[0] === "define" ? defined.slice(0, defined.indexOf(String(path[1]))) : defined;
    const roleOf = (name: string) => (above.includes(name) || inherited.get(card)?.has(name) ? "defined" : "stored");
    if (isKey) {
      const [name, [start, end]] = [String(node.value), node.range ?? [0, 0]];
      const span = { cell: card.cell, start, end };
      if (path.length === 2 && path[0] === "define" && defined.includes(name)) note({ name, span, role: "definition" });
      if (path.at(-3) === "shift") note({ name, span, role: roleOf(name) });
    } else if (readsColumns(card, path) || readsColumns(card, [...path, 0])) {
      const texts = new Map([[node, card]]);
      for (const [text, owner] of texts) {
        for (const use of namesIn(owner, text)) note({ ...use, role: roleOf(use.name) });
        const parameters = [...String(text.value).matchAll(/\$\{?(\w+)/g)].map(([, name]): unknown => name);
        for (const other of parameters.length > 0 ? scalars : []) {
          if (!other.isKey && parameters.includes(parameterAt(other.card, other.path)))
            texts.set(other.node, other.card);
        }
      }
    }
  }
  return [...uses.values()];
}
