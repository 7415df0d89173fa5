// What has to follow a notebook that gets another name: its results, and the paths to its data.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { asPlainText, reportingErrors } from "../errors.ts";
import type { Notebooks } from "./notebooks.ts";
import { takeSnapshot, workspaceEdit } from "./snapshot.ts";

const MEND = "Mend the Paths";

/** Offers to make the relative paths of a notebook in a new folder lead to the files that they led to before. */
async function offerToMendPaths(notebooks: Notebooks, from: vscode.Uri, to: vscode.Uri): Promise<void> {
  const oldFolder = path.dirname(from.fsPath);
  if (oldFolder === path.dirname(to.fsPath)) return;
  const findEdits = async () => {
    const snapshot = takeSnapshot(await vscode.workspace.openNotebookDocument(to));
    return { snapshot, edits: await notebooks.helper.call("pathEdits", { source: snapshot.source, oldFolder }) };
  };
  if ((await findEdits()).edits.length === 0) return;
  const said = `${path.basename(to.fsPath)} is now in another folder, so its paths no longer lead to the same files.`;
  if ((await vscode.window.showWarningMessage(asPlainText(said), MEND, "Leave Them")) !== MEND) return;
  // The offer may have stood for long, and the text have changed meanwhile.
  const { snapshot, edits } = await findEdits();
  const wasSaved = !snapshot.document.isDirty;
  await vscode.workspace.applyEdit(workspaceEdit(snapshot, edits));
  if (wasSaved) await snapshot.document.save();
}

/** VS Code has no event for Save As. It shows as another notebook getting the very cells of the active one. */
async function followSaveAs(notebooks: Notebooks, document: vscode.NotebookDocument): Promise<void> {
  const [original, copy] = [notebooks.active, notebooks.of(document)];
  if (!original || !copy || copy === original || !isDeepStrictEqual(copy.source.cells, original.source.cells)) return;
  const from = original.document.uri;
  await notebooks.helper.call("copyResults", { from: from.fsPath, to: document.uri.fsPath });
  copy.inputsChanged();
  await offerToMendPaths(notebooks, from, document.uri);
}

async function followRename(notebooks: Notebooks, from: vscode.Uri, to: vscode.Uri): Promise<void> {
  const isNotebook = (uri: vscode.Uri): boolean => uri.path.toLowerCase().endsWith(".mll");
  if (!isNotebook(from) && !isNotebook(to)) return;
  // A run would go on storing under the old name.
  notebooks.at(from)?.stop();
  await notebooks.helper.call("moveResults", { from: from.fsPath, to: to.fsPath });
  notebooks.at(to)?.inputsChanged();
  if (isNotebook(to)) await offerToMendPaths(notebooks, from, to);
}

export const followRelocations = (notebooks: Notebooks): vscode.Disposable =>
  vscode.Disposable.from(
    vscode.workspace.onDidChangeNotebookDocument(({ notebook, contentChanges }) =>
      reportingErrors(() => contentChanges.length > 0 && followSaveAs(notebooks, notebook)),
    ),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) void reportingErrors(() => followRename(notebooks, oldUri, newUri));
    }),
  );
