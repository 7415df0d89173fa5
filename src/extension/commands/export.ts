import path from "node:path";
import * as vscode from "vscode";
import { DOCUMENT_FORMATS, endingOf, FIGURE_FORMATS, type FigureFormat } from "../../figures/export-formats.ts";
import type { Exportable } from "../engine/exports.ts";
import { answer, asPlainText } from "../errors.ts";
import type { OpenNotebook } from "../notebooks/open-notebook.ts";
import { takeSnapshot } from "../notebooks/snapshot.ts";
import { choose, plotItems } from "./cards.ts";

interface ExportItem extends vscode.QuickPickItem {
  /** It may ask a further question. */
  what?(): Exportable | Promise<Exportable>;
}

const entriesOf = <Key extends string>(titles: Record<Key, string>): [Key, string][] =>
  Object.entries(titles) as [Key, string][];

async function chooseFigureFormat(): Promise<FigureFormat> {
  const items = entriesOf(FIGURE_FORMATS).map(([format, label]) => ({ label, description: `.${format}`, format }));
  return (await choose("Export as", items)).format;
}

function exportItems(notebook: OpenNotebook): ExportItem[] {
  const separator = (label: string): ExportItem => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const documents = entriesOf(DOCUMENT_FORMATS).map(
    ([format, label]): ExportItem => ({ label, description: `.${format}`, what: () => ({ type: "document", format }) }),
  );
  const figures = plotItems(notebook).map(
    ({ name, plot, ...item }): ExportItem => ({
      ...item,
      what: async () => ({ type: "figure", name, plot, format: await chooseFigureFormat() }),
    }),
  );
  const artifacts = notebook.cards.flatMap(({ name, artifacts: titles }) =>
    entriesOf(titles).map(
      ([ending, label]): ExportItem => ({ label, description: name, what: () => ({ type: "artifact", name, ending }) }),
    ),
  );
  return [
    separator("the whole notebook"),
    ...documents,
    { label: "All figures", what: async () => ({ type: "figures", format: await chooseFigureFormat() }) },
    separator("one figure"),
    ...figures,
    separator("from a card"),
    ...artifacts,
  ];
}

function suggestedName(what: Exportable, notebookName: string): string {
  if (what.type === "figure") return `${what.name}-${what.plot}.${what.format}`;
  if (what.type === "artifact") return `${what.name}.${what.ending.replace(/^\./, "")}`;
  return what.type === "document" ? `${notebookName}.${what.format}` : `${notebookName}-figures`;
}

async function chooseTarget(notebook: OpenNotebook, what: Exportable): Promise<vscode.Uri> {
  const { dir, name } = path.parse(notebook.document.uri.fsPath);
  const [folder, suggested] = [vscode.Uri.file(dir), suggestedName(what, name).replace(/[\\/:*?"<>|]/g, "_")];
  if (what.type !== "figures") {
    return answer(
      vscode.window.showSaveDialog({ defaultUri: vscode.Uri.joinPath(folder, suggested), title: "Export" }),
    );
  }
  const question = {
    title: `Export: where to put the folder ${suggested}`,
    canSelectFolders: true,
    canSelectFiles: false,
  };
  const [parent] = await answer(vscode.window.showOpenDialog({ ...question, defaultUri: folder, openLabel: "Export" }));
  return vscode.Uri.joinPath(parent, suggested);
}

async function write(notebook: OpenNotebook, chosen: Exportable): Promise<void> {
  const target = await chooseTarget(notebook, chosen);
  // A figure that is saved as x.png is a PNG, whichever format was picked before.
  const what =
    chosen.type === "figure" ? { ...chosen, format: endingOf(target.path, FIGURE_FORMATS) ?? chosen.format } : chosen;
  // In the open first, so that whatever is stale shows its progress and can be stopped.
  await notebook.run((card) => card.state !== "fresh" && (!("name" in what) || card.name === what.name));
  const { source, cells } = takeSnapshot(notebook.document);
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Exporting" }, () =>
    notebook.runner.call("export", { source, cells, what, target: target.fsPath }),
  );
  void vscode.window
    .showInformationMessage(asPlainText(`Exported ${vscode.workspace.asRelativePath(target)}.`), "Show")
    .then((show) => show && vscode.commands.executeCommand("revealInExplorer", target));
}

export async function exportAnything(notebook: OpenNotebook): Promise<void> {
  const what = await (await choose("Export", exportItems(notebook))).what?.();
  if (what) await write(notebook, what);
}

export async function exportPlot(
  notebook: OpenNotebook,
  figure: { name: string; plot: string; log?: boolean },
): Promise<void> {
  await write(notebook, { ...figure, type: "figure", format: await chooseFigureFormat() });
}
