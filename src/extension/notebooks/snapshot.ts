import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { type Cell, frontMatterIndex, sourceOf } from "../../notebook/text.ts";
import { FRONT_MATTER, type NotebookSource, type Span } from "../../notebook/types.ts";
import type { SourceEdit } from "../language/position.ts";
import { cellOf } from "./serializer.ts";

/** A notebook's text at one moment, with the cells that the engine's spans refer to. */
export interface Snapshot {
  document: vscode.NotebookDocument;
  cells: Cell[];
  source: NotebookSource;
  /** In the order of `source.cells`. */
  codeCells: vscode.NotebookCell[];
  frontMatterCell: vscode.NotebookCell | undefined;
}

export function takeSnapshot(document: vscode.NotebookDocument): Snapshot {
  const shown = document.getCells();
  const cells = shown.map(({ kind, metadata, document: text }) =>
    cellOf({ kind, metadata, value: text.getText(), languageId: text.languageId }),
  );
  return {
    document,
    cells,
    source: { ...sourceOf(document.uri.fsPath, cells), trusted: vscode.workspace.isTrusted },
    codeCells: shown.filter((_, index) => cells[index].kind === "code"),
    frontMatterCell: shown[frontMatterIndex(cells)],
  };
}

/** Whether nothing that the engine reads has been edited since. */
export function isCurrent({ document, source, codeCells }: Snapshot): boolean {
  const now = takeSnapshot(document);
  return isDeepStrictEqual(now.source, source) && now.codeCells.every((cell, index) => cell === codeCells[index]);
}

export const cellAt = ({ frontMatterCell, codeCells }: Snapshot, span: Span): vscode.NotebookCell =>
  (span.cell === FRONT_MATTER && frontMatterCell) || codeCells[span.cell];

export function locationOf(snapshot: Snapshot, span: Span): vscode.Location {
  const text = cellAt(snapshot, span).document;
  return new vscode.Location(text.uri, new vscode.Range(text.positionAt(span.start), text.positionAt(span.end)));
}

export function workspaceEdit(snapshot: Snapshot, edits: SourceEdit[]): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  for (const { span, text } of edits) {
    const { uri, range } = locationOf(snapshot, span);
    edit.replace(uri, range, text);
  }
  return edit;
}
