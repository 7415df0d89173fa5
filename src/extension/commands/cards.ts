import * as vscode from "vscode";
import { InputError } from "../../runtime/errors.ts";
import { answer } from "../errors.ts";
import type { CardTemplate, SamplesByRole } from "../language/templates.ts";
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
async function append(notebook: OpenNotebook, text: string): Promise<vscode.NotebookCell> {
  const { document } = notebook;
  const index = document.cellCount;
  const insertion = new vscode.WorkspaceEdit();
  const cell = new vscode.NotebookCellData(vscode.NotebookCellKind.Code, text, LANGUAGE);
  insertion.set(document.uri, [vscode.NotebookEdit.insertCells(index, [cell])]);
  await vscode.workspace.applyEdit(insertion);
  await notebook.refresh();
  await notebook.reveal(document.cellAt(index), { forEditing: true });
  return document.cellAt(index);
}

/** Opens a cell's editor, with the cursor and a list of what may go there at a blank. */
async function edit({ document }: vscode.NotebookCell, blank?: number): Promise<void> {
  await vscode.commands.executeCommand("notebook.cell.edit");
  if (blank === undefined) return;
  const at = document.positionAt(blank);
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(at, at) });
  await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
}

async function chooseClasses(samples: string[]): Promise<SamplesByRole> {
  const signal = await answer(vscode.window.showQuickPick(samples, { title: "Which sample is the signal?" }));
  const others = samples.flatMap((label) => (label === signal ? [] : { label, picked: true }));
  const options = { title: "Which samples are the background?", canPickMany: true } as const;
  const background = await answer(vscode.window.showQuickPick(others, options));
  return background.length > 0
    ? { signal: [signal], background: background.map(({ label }) => label) }
    : chooseClasses(samples);
}

/** Adds a card after those that it needs and the notebook lacks, and gives each with its cell. */
async function addWithInputs(
  notebooks: Notebooks,
  notebook: OpenNotebook,
  kind: string,
): Promise<(CardTemplate & { cell: vscode.NotebookCell })[]> {
  const templateFor = async (classes?: SamplesByRole): Promise<CardTemplate> => {
    const templates = await notebooks.helper.call("templates", { source: notebook.source, classes });
    return templates.filter((candidate) => candidate.kind === kind)[0];
  };
  const { needs, guessedAmong } = await templateFor();
  const inputs = needs ? await addWithInputs(notebooks, notebook, needs) : [];
  const template = await templateFor(guessedAmong && (await chooseClasses(guessedAmong)));
  return [...inputs, { ...template, cell: await append(notebook, template.text) }];
}

export async function addCard(notebooks: Notebooks): Promise<void> {
  const notebook = notebooks.requireActive();
  const templates = await notebooks.helper.call("templates", { source: notebook.source });
  const items = templates.map(({ kind, summary, needs }) => ({
    label: kind,
    description: needs && `and the ${needs} that it needs`,
    detail: summary,
  }));
  const added = await addWithInputs(notebooks, notebook, (await choose("Add a Card", items)).label);
  const { cell, blank } = added.find((card) => card.blank !== undefined) ?? added[added.length - 1];
  await edit(cell, blank);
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
  const name = chosen?.name ?? (await addWithInputs(notebooks, notebook, kind)).at(-1)?.name;
  await notebook.run((card) => card.name === name);
}

export async function clearNotebook(notebooks: Notebooks): Promise<void> {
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
