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
