import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseAllDocuments,
  visit,
  type YAMLError,
} from "yaml";
import { type InputError, type KeyPath, messageOf, occurrencesOf } from "../runtime/errors.ts";
import { LIMITS } from "../runtime/limits.ts";
import { mask, unmask } from "./masking.ts";
import type { Problem, Span, TextEdit } from "./types.ts";

/** One YAML document of a cell, as written. */
export interface CardSyntax {
  cell: number;
  /** Of the whole cell. */
  text: string;
  /** Its nodes' ranges are offsets into the cell. */
  document: Document.Parsed;
  /** The first key, and the name that is its value, as far as they can be made out. */
  kind?: string;
  name?: string;
  /** All the keys, the first too, as plain data. Absent if the YAML is at fault. */
  value?: Record<string, unknown>;
  /** For a row of another card's table, where it stands there. Keys that the row lacks are that card's own. */
  within?: KeyPath;
  problems: Problem[];
}

export const QUOTE_IT = "If the value is an expression or text, put all of it in single quotes.";

const REMEDIES: Partial<Record<YAMLError["code"], string>> = {
  DUPLICATE_KEY: "Give each key once, and put a line of --- between two cards.",
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_INDENT: "Line up the keys of one level, and close every bracket.",
  MISSING_CHAR: "Write each entry as key: value, with a space after the colon, and close every bracket and quote.",
  MULTILINE_IMPLICIT_KEY: "Write each entry as key: value, with a space after the colon.",
  BLOCK_AS_IMPLICIT_KEY: `Start each key on a line of its own, lined up with the others. ${QUOTE_IT}`,
};

function readCard(document: Document.Parsed, text: string, cell: number): CardSyntax {
  const card: CardSyntax = { cell, text, document, problems: [] };
  const complain = (message: string, [start, end]: readonly number[]): void => {
    card.problems.push({ span: { cell, start, end }, message: unmask(message), card: card.name });
  };
  visit(document, {
    Scalar(role, node) {
      // Schemas drop this one key without a word.
      if (role === "key" && node.value === "__proto__")
        complain('"__proto__" cannot be a name. Choose another.', node.range ?? document.range);
      if (typeof node.value === "string") node.value = unmask(node.value);
    },
  });
  const first = isMap(document.contents) ? document.contents.items[0] : undefined;
  if (isScalar(first?.key)) card.kind = String(first.key.value);
  if (isScalar(first?.value) && typeof first.value.value === "string") card.name = first.value.value;

  // One slip makes YAML report several errors, and only the first says where it is.
  const [error] = document.errors;
  if (error) complain(`This is not valid YAML: ${error.message}. ${REMEDIES[error.code] ?? QUOTE_IT}`, error.pos);
  else if (!first) complain('A card starts with its kind and name, such as "sample: signal".', document.range);
  else {
    try {
      const value = document.toJS({ maxAliasCount: LIMITS.yamlAliases });
      JSON.stringify(value); // Throws if an alias stands inside its own anchor.
      card.value = value;
    } catch (thrown) {
      const cause = messageOf(thrown).split("\n")[0];
      complain(
        `The YAML aliases here cannot be expanded (${cause}). Use parameters to repeat a value.`,
        document.range,
      );
    }
  }
  return card;
}

const isEmpty = ({ contents, errors }: Document.Parsed): boolean =>
  errors.length === 0 && (contents === null || (isScalar(contents) && contents.value === null));

/** The cards of a cell. It never throws. */
export function parseCell(text: string, cell: number): CardSyntax[] {
  const options = { prettyErrors: false, logLevel: "error", stringKeys: true, merge: true } as const;
  try {
    const documents: Document.Parsed[] = parseAllDocuments(mask(text), options);
    return documents.filter((document) => !isEmpty(document)).map((document) => readCard(document, text, cell));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const problem = { span: { cell, start: 0, end: 1 }, message: "This cell is nested too deeply. Flatten it." };
    return [{ cell, text, document: parseAllDocuments("---")[0], problems: [problem] }];
  }
}

/** The key and the value at `path`, or at as many of its steps as the card has. */
function entryAt(card: CardSyntax, path: KeyPath): { key: unknown; node: unknown; depth: number } {
  const { within, document } = card;
  if (
    within &&
    (path.length === 0 || path[0] === card.kind || !document.has(path[0]) || document.hasIn([...within, path[0]]))
  ) {
    const entry = entryAt({ ...card, within: undefined }, [...within, ...path]);
    return { ...entry, depth: entry.depth - within.length };
  }
  let node: unknown = card.document.contents;
  let key: unknown = isMap(node) ? node.items[0]?.value : undefined;
  let depth = 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && item.key.value === String(step))
      : undefined;
    const next = isSeq(node) ? node.items[Number(step)] : pair?.value;
    if (!pair && !next) break;
    [key, node] = [pair?.key ?? next, next];
    depth++;
  }
  return { key, node, depth };
}

/** Where the value at `path` stands, or its key; failing that, the nearest thing on the way to it. */
export function spanOf(card: CardSyntax, path: KeyPath, part: "key" | "value" = "value"): Span {
  const { key, node, depth } = entryAt(card, path);
  const hasText = (candidate: unknown): candidate is Node =>
    isNode(candidate) && candidate.range != null && candidate.range[1] > candidate.range[0];
  const wantsKey = depth === 0 || (part === "key" && depth === path.length) || isMap(node);
  const [start, end] = [wantsKey ? key : node, key, node].find(hasText)?.range ?? card.document.range;
  return { cell: card.cell, start, end };
}

/** Where a word stands in the first key or value under `node` that has it. */
function spansOfWord({ cell, text }: CardSyntax, node: unknown, word: string): Span[] {
  let spans: Span[] = [];
  visit(isNode(node) ? node : null, {
    Scalar(_role, { range }) {
      const [start, end] = range ?? [0, 0];
      const offsets = occurrencesOf(word, text.slice(start, end));
      spans = offsets.map((at) => ({ cell, start: start + at, end: start + at + word.length }));
      return spans.length > 0 ? visit.BREAK : undefined;
    },
  });
  return spans;
}

/** An error as a problem in the card's text: on the word at fault if it names one, and else on the value or key. */
export function problemIn(card: CardSyntax, given: KeyPath, error: InputError, part?: "key" | "value"): Problem {
  const { suggestion, word = suggestion?.wrong ?? "", key: ownKey } = error.details;
  const path = ownKey !== undefined && card.document.has(ownKey) ? [ownKey] : given;
  const { key, node } = entryAt(card, path);
  const places = part === "key" ? [key] : [node, key];
  const spans = places.map((place) => spansOfWord(card, place, word)).find(({ length }) => length > 0) ?? [];
  const problem = { span: spans[0] ?? spanOf(card, path, part), message: error.message, card: card.name };
  if (!suggestion || spans.length === 0) return problem;
  const edits = spans.map(({ start, end }) => ({ start, end, text: suggestion.right }));
  return { ...problem, fix: { title: `Change to "${suggestion.right}"`, edits } };
}

/** The text after edits that do not overlap. */
export const applyEdits = (text: string, edits: readonly TextEdit[]): string =>
  edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((done, edit) => done.slice(0, edit.start) + edit.text + done.slice(edit.end), text);
