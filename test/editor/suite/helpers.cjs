const path = require("node:path");
const { makeWorkspace } = require("../fixtures.cjs");
const { until } = require("../../support/until.cjs");

let foldersMade = 0;

module.exports = (vscode) => {
  const { executeCommand } = vscode.commands;

  /** A notebook in a new folder of the workspace, beside a signal and a background file. */
  function write(text, files) {
    const folder = path.join(vscode.workspace.workspaceFolders[0].uri.fsPath, `case-${foldersMade++}`);
    return vscode.Uri.file(path.join(makeWorkspace(folder, { "test.mll": text, ...files }), "test.mll"));
  }

  async function show(uri) {
    const notebook = await vscode.workspace.openNotebookDocument(uri);
    await vscode.window.showNotebookDocument(notebook);
    await until("the notebook to be active", () => vscode.window.activeNotebookEditor?.notebook === notebook);
    return notebook;
  }

  /** Each card's output, with its text fallback. */
  const outputs = (notebook) =>
    notebook
      .getCells()
      .flatMap((cell) => cell.outputs)
      .map(({ items }) => items.map(({ data }) => Buffer.from(data).toString()))
      .map(([json, text]) => ({ ...JSON.parse(json), text }));

  const reaches = (notebook, name, state) =>
    until(`"${name}" to be ${state}`, () =>
      outputs(notebook).find((view) => view.name === name && view.state === state),
    );

  const runCell = (notebook, index) =>
    executeCommand("notebook.cell.execute", { ranges: [{ start: index, end: index + 1 }], document: notebook.uri });

  const positionOf = ({ document }, text) => document.positionAt(document.getText().indexOf(text));

  function replace(cell, old, text) {
    const start = positionOf(cell, old);
    const edit = new vscode.WorkspaceEdit();
    edit.replace(cell.document.uri, new vscode.Range(start, start.translate(0, old.length)), text);
    return vscode.workspace.applyEdit(edit);
  }

  const squiggles = (cell, count) =>
    until(`${count} squiggles`, () => {
      const found = vscode.languages.getDiagnostics(cell.document.uri);
      return found.length === count && found;
    });

  async function closeAll() {
    await vscode.workspace.saveAll();
    await executeCommand("workbench.action.closeAllEditors");
  }

  const open = (text, files) => show(write(text, files));
  return { closeAll, executeCommand, open, outputs, positionOf, reaches, replace, runCell, show, squiggles, write };
};
