// Which columns the expressions of a card can read, and where a defined column is named.
import { type Scalar, visit } from "yaml";
import { kindNamed } from "../../cards/kinds.ts";
import type { ColumnInfo } from "../../events/columns.ts";
import { withProcesses } from "../../notebook/processes.ts";
import { fieldsAt, isMapping, referencesIn } from "../../notebook/schema.ts";
import type { CardSyntax } from "../../notebook/syntax.ts";
import type { NotebookSource, Span } from "../../notebook/types.ts";
import type { KeyPath } from "../../runtime/errors.ts";
import { commonColumns } from "../wizard/features.ts";
import { type Cursor, cardsIn, pathTo } from "./cursor.ts";

/** The columns of a sample, even while its card has problems. */
export type ColumnSource = (source: NotebookSource, sample: string) => Promise<ColumnInfo[]>;

/** The expressions of a mixture's weights and of a generator's density are in other variables. */
function readsColumns(card: CardSyntax, path: KeyPath): boolean {
  const kind = kindNamed(card.kind);
  if (!kind || path[0] === "components" || path.includes("generate")) return false;
  return fieldsAt(kind, path).some(({ role }) => role === "expression");
}

const givesColumns = ({ kind }: CardSyntax): boolean => kind === "sample" || kind === "selection";

/** The cards that a key holds for, and its path in each. In a table of processes, those are one row or all. */
export function cardsHolding(card: CardSyntax, path: KeyPath): { owners: CardSyntax[]; path: KeyPath } {
  const rows = withProcesses(card).filter(({ within }) => within);
  if (rows.length === 0) return { owners: [card], path };
  if (path[0] !== "processes") return { owners: rows, path };
  return { owners: rows.filter(({ name }) => name === path[1]), path: path.slice(2) };
}

/** The nearest samples and selections that a card names, itself or through other cards. */
function inputsOf(card: CardSyntax, cards: CardSyntax[], path: KeyPath = []): CardSyntax[] {
  const reached = new Set([card]);
  for (const user of reached) {
    const kind = kindNamed(user.kind);
    if (!kind || (user !== card && givesColumns(user))) continue;
    for (const reference of referencesIn(kind, user.value)) {
      const input = cards.find(({ name, kind: own }) => name === reference.name && own !== "parameters");
      // Systematics never touch the observed data.
      if (input && !(path[0] === "systematics" && reference.path[0] === "observed")) reached.add(input);
    }
  }
  return [...reached].filter((other) => other !== card && givesColumns(other));
}

/** A selection and those that extend it, and the samples that name one of them. */
function usersOf(selection: CardSyntax, cards: CardSyntax[]): CardSyntax[] {
  const users = new Set([selection]);
  for (const { kind, name } of users) {
    if (kind !== "selection") continue;
    for (const card of cards.filter(givesColumns)) {
      if (card.value?.[card.kind === "sample" ? "selection" : "from"] === name) users.add(card);
    }
  }
  return [...users];
}

export const definedBy = (card: CardSyntax): string[] =>
  givesColumns(card) && isMapping(card.value?.define) ? Object.keys(card.value.define) : [];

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
export async function columnsAt(cursor: Cursor, columnsOf: ColumnSource): Promise<ColumnInfo[]> {
  const { card, mended } = cursor;
  if (!readsColumns(card, cursor.path)) return [];
  const { owners, path } = cardsHolding(card, cursor.path);
  const cards = cardsIn(mended).flatMap(withProcesses);
  const later = card.kind === "selection" ? usersOf(card, cards).slice(1) : [];
  const named = card.kind === "sample" ? owners : card.kind === "selection" ? later : inputsOf(card, cards, path);
  const samplesIn = (some: CardSyntax[]): string[] =>
    some.flatMap(({ kind, name }) => (kind === "sample" && name) || []);
  const columns = await sharedColumns(mended, samplesIn(samplesIn(named).length > 0 ? named : cards), columnsOf);
  const defined = owners.slice(0, 1).flatMap(definedBy);
  const below = path[0] === "define" ? defined.slice(defined.indexOf(String(path[1]))) : [];
  const notYet = [...below, ...later.flatMap(definedBy)];
  return columns.filter(({ name }) => !notYet.includes(name) && !notYet.includes(name.split(".")[0]));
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

/** The parameter whose value stands at this path: in a `parameters` card, or among those of a scan or a grid. */
function parameterAt({ kind }: CardSyntax, [key, second, third]: KeyPath): unknown {
  if (kind === "scan" && key === "points") return third;
  if (kind === "classifier" && key === "across") return typeof second === "number" ? third : second;
  return kind === "parameters" || (kind === "scan" && key === "over") ? second : undefined;
}

/** By each card's name, the columns that are defined before its own `define`. */
function inheritedColumns(cards: CardSyntax[]): Map<string | undefined, Set<string>> {
  const inputs = new Map(cards.map((card) => [card, inputsOf(card, cards)]));
  const inheritedBy = (card: CardSyntax): Set<string> => {
    // A selection acts on the samples that its users are made from.
    const users = card.kind === "selection" ? usersOf(card, cards) : [];
    const parts = users.flatMap((user) => inputs.get(user) ?? []).filter(({ kind }) => kind === "sample");
    const earlier = new Set([...(inputs.get(card) ?? []), ...parts]);
    for (const input of earlier) for (const further of inputs.get(input) ?? []) earlier.add(further);
    return new Set([...earlier].flatMap(definedBy));
  };
  return new Map(cards.map((card) => [card.name, inheritedBy(card)]));
}

/** Every column that the cards name, also within the parameters that their expressions use. */
export function columnUsesIn(cards: CardSyntax[]): ColumnUse[] {
  const scalars = cards.flatMap((card) => scalarsOf(card).map((scalar) => ({ card, ...scalar })));
  const inherited = inheritedColumns(cards.flatMap(withProcesses));
  const uses = new Map<string, ColumnUse>();
  const note = (use: ColumnUse): void => void uses.set(JSON.stringify(use.span), use);
  for (const { card, node, path: written, isKey } of scalars) {
    const { owners, path } = cardsHolding(card, written);
    const defined = owners.flatMap(definedBy);
    const above = path[0] === "define" ? defined.slice(0, defined.indexOf(String(path[1]))) : defined;
    const roleOf = (name: string): ColumnUse["role"] =>
      above.includes(name) || owners.some((owner) => inherited.get(owner.name)?.has(name)) ? "defined" : "stored";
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
