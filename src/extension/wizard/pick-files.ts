import path from "node:path";
import * as vscode from "vscode";
import { answer } from "../errors.ts";

const EVENT_FILES = "**/*.{parquet,parq,pq,root,lhe,lhef,lhco,csv,tsv,dat,txt,h5,hdf,hdf5,npy,npz,gz}";
const NOT_SEARCHED = "**/{node_modules,.*,*.mll.results}/**";
const MOST_FILES_LISTED = 2000;

interface FileItem extends vscode.QuickPickItem {
  file?: string;
}

/** The event files of a folder or, with none given, of the workspace. */
export async function findEventFiles(folder?: vscode.Uri): Promise<string[]> {
  const pattern = folder ? new vscode.RelativePattern(folder, EVENT_FILES) : EVENT_FILES;
  const found = await vscode.workspace.findFiles(pattern, NOT_SEARCHED, MOST_FILES_LISTED);
  return found.map((uri) => uri.fsPath).sort();
}

/** A list with ticks, in which Enter with nothing ticked takes the highlighted row, or else the only match. */
function tickFiles(title: string, items: FileItem[]): Promise<readonly FileItem[] | undefined> {
  const picker = Object.assign(vscode.window.createQuickPick<FileItem>(), {
    title,
    items,
    placeholder: "Type to filter, tick one or more files, and press Enter",
    canSelectMany: true,
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  return new Promise<readonly FileItem[] | undefined>((resolve) => {
    picker.onDidAccept(() => {
      const matches = items.filter(({ label }) => label.toLowerCase().includes(picker.value.toLowerCase()));
      const candidates = [picker.selectedItems, picker.activeItems, matches.length === 1 ? matches : []];
      const chosen = candidates.find(({ length }) => length > 0);
      if (chosen) resolve(chosen);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

/** Asks for one or more files, from among the candidates or from anywhere. */
export async function pickFiles(title: string, candidates: string[]): Promise<string[]> {
  const items = candidates.map((file) => ({
    file,
    label: path.basename(file),
    description: path.dirname(vscode.workspace.asRelativePath(file)).replace(/^\.$/, ""),
  }));
  const browse: FileItem = { label: "$(folder-opened) Browse…" };
  const picked = items.length > 0 ? await answer(tickFiles(title, [...items, browse])) : [browse];
  const browsed = picked.includes(browse)
    ? await answer(vscode.window.showOpenDialog({ title, canSelectMany: true }))
    : [];
  return [...picked.flatMap(({ file }) => file ?? []), ...browsed.map((uri) => uri.fsPath)];
}
