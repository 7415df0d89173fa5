import * as vscode from "vscode";
import { InputError } from "../../runtime/errors.ts";
import { answer } from "../errors.ts";
import type { Template } from "../language/templates.ts";
import type { Notebooks } from "../notebooks/notebooks.ts";
import type { OpenNotebook } from "../notebooks/open-notebook.ts";
import { LANGUAGE } from "../notebooks/serializer.ts";

/** Asks only where there is a choice. */
export async function choose<Item extends vscode.QuickPickItem>(title: string, items: Item[]): Promise<Item> {
  return items.length === 1
    ? items[0]
    : answer(vscode.window.showQuickPick(items, { title, matchOnDescription: true }));
}

/** Puts a card in a new cell at the end of the notebook, and shows it. */
async function append(notebook: OpenNotebook, { text }: Template): Promise<void> {
  const { document } = notebook;
  const index = document.cellCount;
  const edit = new vscode.WorkspaceEdit();
  const cell = new vscode.NotebookCellData(vscode.NotebookCellKind.Code, text, LANGUAGE);
  edit.set(document.uri, [vscode.NotebookEdit.insertCells(index, [cell])]);
  await vscode.workspace.applyEdit(edit);
  await notebook.refresh();
  await notebook.reveal(document.cellAt(index), { forEditing: true });
}

export async function addCard(notebooks: Notebooks): Promise<void> {
  const notebook = notebooks.requireActive();
  const templates = await notebooks.helper.call("templates", notebook.source);
  const items = templates.map((template) => ({ label: template.kind, detail: template.summary, template }));
  await append(notebook, (await choose("Add a Card", items)).template);
  await vscode.commands.executeCommand("notebook.cell.edit");
}

/** What a limit or a significance needs, and can be given without a question if the notebook lacks it. */
const NEEDS: Record<string, string | undefined> = {
  limit: "likelihood",
  significance: "likelihood",
  likelihood: "classifier",
};

async function addWithInputs(notebooks: Notebooks, notebook: OpenNotebook, kind: string): Promise<string | undefined> {
  const needed = NEEDS[kind];
  if (needed && !notebook.cards.some((card) => card.kind === needed)) await addWithInputs(notebooks, notebook, needed);
  const templates = await notebooks.helper.call("templates", notebook.source);
  const template = templates.find((candidate) => candidate.kind === kind);
  if (template) await append(notebook, template);
  return template?.name;
}

/** Runs a card of this kind: the only one, the one chosen, or a new one where there is none. */
export async function computeKind(notebooks: Notebooks, kind: string): Promise<void> {
  const notebook = notebooks.requireActive();
  await notebook.refresh();
  const items = notebook.cards
    .filter((card) => card.kind === kind)
    .map((card) => ({ label: card.name, description: notebook.board.view(card).note, card }));
  const chosen = items.length > 0 ? (await choose(`Which ${kind}?`, items)).card : undefined;
  if (chosen) await notebook.reveal(notebook.cellOf(chosen));
  const name = chosen?.name ?? (await addWithInputs(notebooks, notebook, kind));
  await notebook.run((card) => card.name === name);
}

export async function clearResults(notebooks: Notebooks): Promise<void> {
  const notebook = notebooks.requireActive();
  const question = `Clear the stored results of ${vscode.workspace.asRelativePath(notebook.document.uri)}?`;
  const detail = "Every card will be computed again when it is next run.";
  await answer(vscode.window.showWarningMessage(question, { modal: true, detail }, "Clear"));
  notebook.stop();
  await notebooks.helper.call("clearResults", notebook.source.path);
  await notebook.refresh();
}

/** Every plot of the notebook, as items of a list. */
export const plotItems = (notebook: OpenNotebook): (vscode.QuickPickItem & { name: string; plot: string })[] =>
  notebook.cards.flatMap(({ name }) =>
    (notebook.view(name)?.result?.report.plots ?? []).map(({ id, title }) => ({
      label: title,
      description: name,
      name,
      plot: id,
    })),
  );

export async function choosePlot(notebook: OpenNotebook): Promise<{ name: string; plot: string }> {
  const items = plotItems(notebook);
  if (items.length === 0) throw new InputError("This notebook has no plots yet. Run it first.");
  return choose("Open Plot in Panel", items);
}
