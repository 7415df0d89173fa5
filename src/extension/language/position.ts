import { applyEdits } from "../../notebook/syntax.ts";
import type { NotebookSource, Span, TextEdit } from "../../notebook/types.ts";

/** A place in the text of a code cell. */
export interface Position {
  source: NotebookSource;
  cell: number;
  offset: number;
}

export interface SourceEdit {
  span: Span;
  text: string;
}

export const contains = ({ cell, start, end }: Span, position: Position): boolean =>
  cell === position.cell && start <= position.offset && position.offset <= end;

/** The notebook after these edits, which do not overlap. */
export function edited(source: NotebookSource, edits: SourceEdit[]): NotebookSource {
  const editsOf = (cell: number): TextEdit[] =>
    edits.flatMap(({ span, text }) => (span.cell === cell ? { ...span, text } : []));
  return { ...source, cells: source.cells.map((text, cell) => applyEdits(text, editsOf(cell))) };
}

/** The stretch of `text` around `offset` that is made of such characters. */
export function wordAround(text: string, offset: number, character: RegExp): { start: number; end: number } {
  let [start, end] = [offset, offset];
  while (start > 0 && character.test(text[start - 1])) start--;
  while (end < text.length && character.test(text[end])) end++;
  return { start, end };
}
