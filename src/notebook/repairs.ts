// YAML blames a slip of layout on a neighbouring line, and reads no further. So the likely slips are undone on trial:
// the repair that makes the card parse tells where the slip is, and lets the rest of the card be checked.
import { isScalar, visit } from "yaml";
import { kindNamed } from "../cards/kinds.ts";
import { keysAt } from "./schema.ts";
import { applyEdits, type CardSyntax, parseCell, QUOTE_IT } from "./syntax.ts";
import type { Problem, TextEdit } from "./types.ts";

/** These keep the trials to a few milliseconds, as they run on every keystroke. */
const LIMITS = { repairs: 6, linesAbove: 3, characters: 20_000 };

interface Line {
  start: number;
  /** Without its comment and trailing spaces. */
  text: string;
}

interface Repair extends TextEdit {
  line: Line;
  /** What to underline. */
  marked: [start: number, end: number];
  message: string;
  title: string;
}

const indentOf = ({ text }: Line): string => /^\s*/.exec(text)?.[0] ?? "";
const spaces = (count: number): string => (count === 1 ? "1 space" : `${count} spaces`);

function indentRepairs(line: Line, lines: Line[], cardKeys: string[]): Repair[] {
  const [lead, indent, key] = /^(\s*)([^\s:][^:]*(?=:(?:\s|$))|-(?=\s))/.exec(line.text) ?? [];
  if (!lead) return [];
  const inUse = lines.map(indentOf).flatMap((other) => (/^ *$/.test(other) ? other.length : []));
  // Of two depths that both parse, a card's own key belongs at the margin, and any other key does not.
  const distance = (depth: number): number =>
    (depth === 0) === cardKeys.includes(key) ? Math.abs(depth - indent.length + 0.1) : Number.POSITIVE_INFINITY;
  const depths = [...new Set([0, ...inUse, 2])].sort((a, b) => distance(a) - distance(b) || a - b);
  const fault = /^ *$/.test(indent) ? `by ${spaces(indent.length)}` : "with a tab or a special space";
  return depths
    .filter((depth) => " ".repeat(depth) !== indent)
    .map((depth) => ({
      line,
      start: line.start,
      end: line.start + indent.length,
      text: " ".repeat(depth),
      marked: [line.start, line.start + lead.length],
      message: `"${key}" is indented ${fault}. ${depth === 0 ? "Start it at the margin" : `Indent it by ${spaces(depth)}`}, in line with its neighbours.`,
      title: `Line up "${key}"`,
    }));
}

function colonRepairs(line: Line, cardKeys: string[]): Repair[] {
  const [lead, indent, key, separator] = /^( *)([\w.]+)(:(?=\S)| *= *| +(?=[^\s:]))/.exec(line.text) ?? [];
  if (!lead || (separator[0] === " " && !separator.includes("=") && !cardKeys.includes(key))) return [];
  const end = line.start + lead.length;
  const marked: Repair["marked"] = [line.start + indent.length, line.start + lead.trimEnd().length];
  const message = `"${key}" needs a colon and then a space after it.`;
  return [{ line, start: end - separator.length, end, text: ": ", marked, message, title: `Change to "${key}: "` }];
}

function valueRepairs(line: Line): Repair[] {
  const [, lead, value] = /^( *(?:- +)?(?:[\w.]+: +)?)(\S.*)$/.exec(line.text) ?? [];
  if (!lead?.trim()) return [];
  const [start, end] = [line.start + lead.length, line.start + line.text.length];
  const [opening] = value;
  const closing = { "[": "]", "{": "}", '"': '"', "'": "'" }[opening];
  const message = `This ${opening} is never closed. Add ${closing}.`;
  const closed: Repair[] = closing
    ? [{ line, start: end, end, text: closing, marked: [start, start + 1], message, title: `Add ${closing}` }]
    : [];
  if (opening === "[" || opening === "{") return closed;
  const text = `'${value.replaceAll("'", "''")}'`;
  const misread = `YAML gives a sign in this value a meaning of its own. ${QUOTE_IT}`;
  return [...closed, { line, start, end, text, marked: [start, end], message: misread, title: "Put it in quotes" }];
}

/** Where an offset into the repaired text lies in the text as written. */
function offsetAsWritten(repairs: Repair[], offset: number): number {
  let shift = 0;
  for (const { start, end, text } of repairs.toSorted((a, b) => a.start - b.start)) {
    if (offset - shift <= start) break;
    if (offset - shift < start + text.length) return Math.min(offset - shift, end);
    shift += text.length - (end - start);
  }
  return offset - shift;
}

/** `text` is the card's own. It gives the repairs and the card that they make, if a few are enough. */
function findRepairs(text: string, kindName?: string): { repairs: Repair[]; card: CardSyntax } | undefined {
  const lines = [...text.matchAll(/^(?!---)(?=.*\S).*?(?=\s+#.*$|\s*$)/gm)]
    .map(({ 0: content, index }): Line => ({ start: index, text: content }))
    .filter((line) => !/^\s*#/.test(line.text) && line.text.trim() !== "");
  const kind = kindNamed(kindName ?? /\w+/.exec(lines[0]?.text)?.[0]);
  const cardKeys = kind ? [kind.kind, ...keysAt(kind, []).keys()] : ["parameters"];
  /** `reach` is the line of the first error that is left. */
  const attempt = (repairs: Repair[]): { repairs: Repair[]; card: CardSyntax; reach: number } => {
    const [card] = parseCell(applyEdits(text, repairs), 0);
    const [error] = card?.document.errors ?? [];
    if (!error) return { repairs, card, reach: card?.value ? Number.POSITIVE_INFINITY : -1 };
    const offset = offsetAsWritten(repairs, error.pos[0]);
    return { repairs, card, reach: lines.findLastIndex(({ start }) => start <= offset) };
  };
  let best = attempt([]);
  while (best.reach < Number.POSITIVE_INFINITY) {
    const { repairs, reach } = best;
    const near = lines
      .slice(Math.max(0, reach - LIMITS.linesAbove), reach + 2)
      .filter((line) => !repairs.some((repair) => repair.line === line));
    // Where either of two lines could move, the one at an odd depth is the stray one, and else the deeper one.
    const rank = ({ start, end, text }: Repair): number => ((end - start) % 2 ? 0 : text.length < end - start ? 1 : 2);
    const candidates = [
      ...near.flatMap((line) => colonRepairs(line, cardKeys)),
      ...near.flatMap((line) => indentRepairs(line, lines, cardKeys)).sort((a, b) => rank(a) - rank(b)),
      ...near.flatMap(valueRepairs),
    ];
    for (const candidate of candidates) {
      const tried = attempt([...repairs, candidate]);
      if (tried.reach > best.reach) best = tried;
      if (best.reach === Number.POSITIVE_INFINITY) return best;
    }
    if (best.reach === reach || best.repairs.length === LIMITS.repairs) return undefined;
  }
  return undefined;
}

function repaired(broken: CardSyntax, nextStart: number): CardSyntax {
  const { cell, text, document } = broken;
  const from = text.slice(0, document.range[0]).lastIndexOf("\n") + 1;
  const found = nextStart - from <= LIMITS.characters && findRepairs(text.slice(from, nextStart), broken.kind);
  if (!found || found.card.problems.length > 0) return broken;
  const { repairs, card } = found;
  const restore = (range?: number[] | null): void =>
    range?.forEach((offset, index) => {
      range[index] = from + offsetAsWritten(repairs, offset);
    });
  restore(card.document.range);
  visit(card.document, { Node: (_key, node) => restore(node.range) });
  const problems = repairs.map(
    ({ marked, message, title, start, end, text: replacement }): Problem => ({
      span: { cell, start: from + marked[0], end: from + marked[1] },
      message,
      card: card.name,
      fix: { title, edits: [{ start: from + start, end: from + end, text: replacement }] },
    }),
  );
  // A problem with a fix is that of the line of --- above the card.
  return { ...card, cell, text, problems: [...broken.problems.filter(({ fix }) => fix), ...problems] };
}

/** To YAML, a dash that stands too far in goes on with the item above it: two cuts would become one subtraction. */
function strayDashes({ cell, text, document, name }: CardSyntax): Problem[] {
  const problems: Problem[] = [];
  visit(document, {
    Seq(_key, { flow, items }) {
      for (const item of flow ? [] : items) {
        if (!isScalar(item) || item.type !== "PLAIN" || !item.range) continue;
        const [from, to] = item.range;
        const lead = text.slice(text.lastIndexOf("\n", from) + 1, from);
        for (const { index, 1: indent } of text.slice(from, to).matchAll(/(?<=\n)( +)- /g)) {
          if (indent.length > lead.length) continue;
          const [start, end] = [from + index, from + index + indent.length];
          problems.push({
            span: { cell, start, end: end + 1 },
            message:
              "This dash is out of line with the one above it. Line it up, or indent it further if it is a minus.",
            card: name,
            fix: {
              title: 'Line up "-"',
              edits: [{ start, end, text: " ".repeat(Math.max(0, lead.lastIndexOf("-"))) }],
            },
          });
        }
      }
    },
  });
  return problems;
}

const STRAY_SEPARATOR = /^([ \t]+)---(?=[ \t]*\r?$)/gm;

/** Moves the spaces before a `---` behind it, so that offsets hold, and lays the slip to the card below. */
function withSeparatorsMended(text: string, cell: number): CardSyntax[] {
  const cards = parseCell(text.replace(STRAY_SEPARATOR, "---$1"), cell).map((card) => ({ ...card, text }));
  for (const { index: start, 0: whole } of text.matchAll(STRAY_SEPARATOR)) {
    const end = start + whole.length;
    const card = cards.findLast(({ document }) => document.range[0] <= start) ?? cards[0];
    const fix = { title: 'Line up "---"', edits: [{ start, end, text: "---" }] };
    const message = "The --- between two cards is indented. Start it at the margin.";
    card?.problems.push({ span: { cell, start, end }, message, card: card.name, fix });
  }
  return cards;
}

/** The cards of a cell. One with a slip of layout has that among its problems, and is read as it was meant. */
export function parseCellLeniently(text: string, cell: number): CardSyntax[] {
  const isBroken = ({ document }: CardSyntax): boolean => document.errors.length > 0;
  const asWritten = parseCell(text, cell);
  const cards = asWritten.some(isBroken) ? withSeparatorsMended(text, cell) : asWritten;
  return cards.map((card, index) =>
    isBroken(card)
      ? repaired(card, cards[index + 1]?.document.range[0] ?? text.length)
      : { ...card, problems: [...card.problems, ...strayDashes(card)] },
  );
}
