import * as vscode from "vscode";
import { type Cell, type CellLayout, decodeNotebook, serializeNotebook } from "../../notebook/text.ts";
import { showError } from "../errors.ts";

export const NOTEBOOK_TYPE = "mll";
export const LANGUAGE = "mll";

const LANGUAGES = { prose: "markdown", code: LANGUAGE, frontMatter: "yaml" } as const;

function cellData({ kind, text, layout }: Cell): vscode.NotebookCellData {
  const shownAs = kind === "prose" ? vscode.NotebookCellKind.Markup : vscode.NotebookCellKind.Code;
  return Object.assign(new vscode.NotebookCellData(shownAs, text, LANGUAGES[kind]), { metadata: { layout } });
}

export function cellOf({ kind, value, languageId, metadata }: vscode.NotebookCellData): Cell {
  const layout: CellLayout | undefined = metadata?.layout;
  if (kind === vscode.NotebookCellKind.Markup) return { kind: "prose", text: value, layout };
  const isFrontMatter = layout?.kind === "frontMatter" && languageId === LANGUAGES.frontMatter;
  return { kind: isFrontMatter ? "frontMatter" : "code", text: value, layout };
}

const serializer: vscode.NotebookSerializer = {
  deserializeNotebook(bytes) {
    try {
      const { cells, layout } = decodeNotebook(bytes);
      return Object.assign(new vscode.NotebookData(cells.map(cellData)), { metadata: { layout } });
    } catch (error) {
      // VS Code offers the text editor for a damaged file, but keeps the cause to its log.
      showError(error);
      throw error;
    }
  },
  serializeNotebook: ({ cells, metadata }) =>
    Buffer.from(serializeNotebook({ cells: cells.map(cellOf), layout: metadata?.layout })),
};

/** Outputs are transient: they are not saved, and never make the file dirty. */
export const registerSerializer = (): vscode.Disposable =>
  vscode.workspace.registerNotebookSerializer(NOTEBOOK_TYPE, serializer, { transientOutputs: true });
