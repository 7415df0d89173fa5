import { InputError } from "../runtime/errors.ts";
import { requireWithinLimit } from "../runtime/limits.ts";
import type { NotebookSource } from "./types.ts";

/** The bytes around a cell's text, kept so that saving changes nothing that was not edited. */
export interface CellLayout {
  kind: CellKind;
  /** Blank lines before the cell. One that opens the file has none of its own, and gets one wherever it is moved. */
  gap?: string;
  /** The lines of the fence with their endings, or "" for prose. */
  open: string;
  close: string;
  /** The text as the file has it, where indentation or line endings make that differ. */
  written?: string;
}

export type CellKind = "frontMatter" | "prose" | "code";

export interface Cell {
  kind: CellKind;
  /** With "\n" between lines and none at the end. */
  text: string;
  /** Absent for a cell that did not come from a file. */
  layout?: CellLayout;
}

export interface NotebookLayout {
  /** A byte-order mark, or "". */
  head: string;
  /** Blank lines after the last cell. */
  tail: string;
  newline: string;
}

export interface Notebook {
  cells: Cell[];
  layout?: NotebookLayout;
}

export interface ParsedNotebook extends Notebook {
  /** `line` is where the cell's text begins in the file, from 1. */
  cells: (Cell & { line: number })[];
  layout: NotebookLayout;
}

/** A file that cannot be taken as a notebook. */
export class DamagedNotebook extends InputError {
  readonly line: number;

  constructor(message: string, line = 1) {
    super(message);
    this.line = line;
  }
}

const FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})[ \t]*(\S*)/;
const splitLines = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
const endingOf = (line: string): string => /\r\n$|[\r\n]$/.exec(line.slice(-2))?.[0] ?? "";
const isBlank = (line: string): boolean => /^[ \t\r\n]*$/.test(line);
const isDashes = (line: string): boolean => line.trimEnd() === "---";
const indentOf = (open: string): string => FENCE.exec(open)?.[1] ?? "";

/** A Markdown block inside which a fence means nothing. */
interface Block {
  isCode: boolean;
  closer: string;
  closedBy(line: string): boolean;
}

function blockOpenedBy(line: string): Block | undefined {
  if (/^ {0,3}<!--/.test(line) && !line.includes("-->")) {
    return { isCode: false, closer: "-->", closedBy: (next) => next.includes("-->") };
  }
  const [, , marks, language] = FENCE.exec(line) ?? [];
  if (!marks) return undefined;
  const closedBy = (next: string): boolean => {
    const [, , closing, info] = FENCE.exec(next) ?? [];
    return closing?.startsWith(marks) === true && info === "";
  };
  return { isCode: language.toLowerCase() === "mll", closer: marks, closedBy };
}

/** Each block with the lines that open and close it. `end` is the number of lines for one that is never closed. */
function* blocksOf(lines: string[], from = 0): Generator<{ block: Block; start: number; end: number }> {
  for (let start = from; start < lines.length; start++) {
    const block = blockOpenedBy(lines[start]);
    if (!block) continue;
    let end = start + 1;
    while (end < lines.length && !block.closedBy(lines[end])) end++;
    yield { block, start, end };
    start = end;
  }
}

/** The line that closes the front matter, if the file starts with one. */
function frontMatterEnd(lines: string[]): number | undefined {
  const end = lines.findIndex((line, index) => index > 0 && (isDashes(line) || FENCE.test(line)));
  return end > 0 && isDashes(lines[0]) && isDashes(lines[end]) ? end : undefined;
}

function textOf(written: string, open: string): string {
  const indent = new RegExp(`^ {0,${indentOf(open).length}}`);
  return splitLines(written)
    .map((line) => line.slice(0, line.length - endingOf(line).length).replace(indent, ""))
    .join("\n");
}

function bodyOf(text: string, open: string, newline: string): string {
  if (text === "") return "";
  return text
    .split("\n")
    .map((line) => (line === "" ? "" : indentOf(open)) + line + newline)
    .join("");
}

/** Splits a `.mll` file into cells. `serializeNotebook` gives back exactly the same text. */
export function parseNotebook(file: string): ParsedNotebook {
  if (file.includes("\0")) throw new DamagedNotebook("This file holds binary data. Restore it, or save it as UTF-8.");
  const head = file.startsWith("\uFEFF") ? "\uFEFF" : "";
  const lines = splitLines(file.slice(head.length));
  const newline = endingOf(lines[0] ?? "") || "\n";
  const cells: ParsedNotebook["cells"] = [];
  let taken = 0;

  const add = (kind: CellKind, start: number, end: number): void => {
    const fenced = kind === "prose" ? 0 : 1;
    const [open, close] = fenced ? [lines[start], lines[end]] : ["", ""];
    const written = lines.slice(start + fenced, end).join("");
    const text = textOf(written, open);
    const layout: CellLayout = { kind, open, close };
    if (start > 0) layout.gap = lines.slice(taken, start).join("");
    if (written !== bodyOf(text, open, newline)) layout.written = written;
    cells.push({ kind, text, layout, line: start + fenced + 1 });
    taken = end + fenced;
  };
  const addProse = (before: number): void => {
    let [start, end] = [taken, before];
    while (start < end && isBlank(lines[start])) start++;
    while (start < end && isBlank(lines[end - 1])) end--;
    if (start < end) add("prose", start, end);
  };

  const dashes = frontMatterEnd(lines);
  if (dashes) add("frontMatter", 0, dashes);
  for (const { block, start, end } of blocksOf(lines, taken)) {
    if (block.isCode && end === lines.length) {
      throw new DamagedNotebook(
        `The cell on line ${start + 1} is never closed. End it with ${block.closer}.`,
        start + 1,
      );
    }
    if (!block.isCode) continue;
    addProse(start);
    add("code", start, end);
  }
  addProse(lines.length);
  return { cells, layout: { head, tail: lines.slice(taken).join(""), newline } };
}

/** As `parseNotebook`, from a file's bytes. */
export function decodeNotebook(bytes: Uint8Array): ParsedNotebook {
  requireWithinLimit(bytes.length, "notebookBytes", "bytes of notebook", "Keep data in files of their own.");
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new DamagedNotebook("This file is not UTF-8 text. Restore it, or save it as UTF-8.");
  }
  return parseNotebook(text);
}

/** Which cell is the front matter, or -1. In an editor, other cells may have been put above it. */
export const frontMatterIndex = (cells: readonly Cell[]): number =>
  cells.findIndex(({ kind }) => kind === "frontMatter");

/** Lines of dashes would end the front matter early. Spaces take their place, so that no offset moves. */
const withoutDashes = (frontMatter: string): string => frontMatter.replace(/^---(?=[^\S\n]*$)/gm, "   ");

/** The cells as the file holds them: the front matter first, and in a form that reads back as front matter. */
function inFileOrder(given: readonly Cell[]): Cell[] {
  const cells = given.map((cell) => ({ ...cell, text: cell.text.replace(/\r\n?/g, "\n") }));
  const index = frontMatterIndex(cells);
  if (index < 0) return cells;
  const yaml = withoutDashes(cells[index].text);
  // Four spaces make a fence plain text to Markdown, and change nothing to YAML.
  const text = splitLines(yaml).some((line) => FENCE.test(line)) ? yaml.replace(/^/gm, "    ") : yaml;
  return [{ ...cells[index], text }, ...cells.toSpliced(index, 1)];
}

function gapBefore({ kind, layout }: Cell, previous: Cell | undefined, newline: string): string {
  if (!previous) return kind === "frontMatter" ? "" : (layout?.gap ?? "");
  // Without a blank line between them, two paragraphs would become one.
  if (kind === "prose" && previous.kind === "prose") return layout?.gap || newline;
  return layout?.gap ?? newline;
}

/** A layout in which a new or edited cell reads back as itself, and leaves the cells after it alone. */
function layoutFor({ kind, text, layout }: Cell, newline: string, isFirst: boolean): CellLayout {
  const old = layout?.kind === kind ? layout : undefined;
  const lines = splitLines(text);
  if (kind === "frontMatter" && isFirst) return old ?? { kind, open: `---${newline}`, close: `---${newline}` };
  if (kind === "prose") return { kind, open: "", close: "", written: old?.written };
  const oldFence = old && blockOpenedBy(old.open);
  if (oldFence && !lines.some((line) => oldFence.closedBy(indentOf(old.open) + line))) return old;
  const longest = lines.reduce((most, line) => Math.max(most, /^\s*(`*)/.exec(line)?.[1].length ?? 0), 2);
  const marks = "`".repeat(longest + 1);
  return { kind, open: marks + (kind === "code" ? "mll" : "yaml") + newline, close: marks + newline };
}

/** The line that closes a fence or comment which this prose leaves open, and which would swallow what follows. */
function missingCloser(prose: string, isLast: boolean): string | undefined {
  const lines = splitLines(prose);
  const last = [...blocksOf(lines)].at(-1);
  return last?.end === lines.length && (last.block.isCode || !isLast) ? last.block.closer : undefined;
}

export function serializeNotebook(notebook: Notebook): string {
  const { head = "", tail = "", newline = "\n" } = notebook.layout ?? {};
  const cells = inFileOrder(notebook.cells);
  const pieces = cells.map((cell, index) => {
    const isLast = index === cells.length - 1;
    const gap = gapBefore(cell, cells[index - 1], newline);
    const { open, close, written } = layoutFor(cell, newline, index === 0);
    const unchanged = written !== undefined && textOf(written, open) === cell.text;
    const piece = gap + open + (unchanged ? written : bodyOf(cell.text, open, newline)) + close;
    const closer = cell.kind === "prose" ? missingCloser(cell.text, isLast) : undefined;
    const ended = endingOf(piece) !== "" || (isLast && tail === "" && !closer) ? piece : piece + newline;
    return closer ? ended + closer + newline : ended;
  });
  const body = pieces.join("");
  const mimicsFrontMatter = cells[0]?.kind === "prose" && frontMatterEnd(splitLines(body));
  return head + (mimicsFrontMatter ? newline : "") + body + tail;
}

/** What the runner takes of these cells. */
export function sourceOf(path: string, cells: readonly Cell[]): NotebookSource {
  return {
    path,
    frontMatter: withoutDashes(cells[frontMatterIndex(cells)]?.text ?? ""),
    cells: cells.filter((cell) => cell.kind === "code").map((cell) => cell.text),
  };
}
