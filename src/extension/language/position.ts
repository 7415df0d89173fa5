import type { NotebookSource, Span } from "../../notebook/types.ts";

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
  const cells = [...source.cells];
  for (const { span, text } of edits.toSorted((a, b) => b.span.start - a.span.start)) {
    cells[span.cell] = cells[span.cell].slice(0, span.start) + text + cells[span.cell].slice(span.end);
  }
  return { ...source, cells };
}
