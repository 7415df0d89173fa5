// Activation only registers things. Everything heavy is in the runner process and the webviews.
import * as vscode from "vscode";
import { addCard, choosePlot, clearNotebook, computeKind } from "./commands/cards.ts";
import { newNotebook, openExample } from "./commands/create.ts";
import { exportAnything, exportPlot } from "./commands/export.ts";
import { Farm } from "./commands/farm.ts";
import { reportingErrors } from "./errors.ts";
import { registerLanguage } from "./language/providers.ts";
import { Notebooks } from "./notebooks/notebooks.ts";
import { followRelocations } from "./notebooks/relocation.ts";
import { registerSerializer } from "./notebooks/serializer.ts";
import type { PanelContext } from "./panels/page.ts";
import { openPlotPanel, restorePlotPanels } from "./panels/plot-panel.ts";
import { SidePanel } from "./panels/side-panel.ts";
import { newAnalysis } from "./wizard/wizard.ts";

const TOOLBAR_COMMANDS = ["runStale", "showResults", "export"];

/** A notebook's toolbar names its notebook. Where that toolbar is turned off, the editor's title bar gives the URI. */
function notebookOfToolbar(context: unknown): vscode.Uri | undefined {
  if (context instanceof vscode.Uri) return context;
  return (context as { notebookEditor?: { notebookUri?: vscode.Uri } } | undefined)?.notebookEditor?.notebookUri;
}

/**
 * VS Code reads the extensions' walkthroughs only when it first needs one, and too late for the page that needed it.
 * Unticking a step that does not exist makes it read them, and changes nothing.
 */
async function openWalkthrough(id: string): Promise<void> {
  await vscode.commands.executeCommand("welcome.markStepIncomplete", `${id}#none`).then(undefined, () => {});
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
}

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, extension } = context;
  const { executeCommand, registerCommand } = vscode.commands;
  const serializer = registerSerializer();
  const notebooks = new Notebooks(context);
  const farm = new Farm(notebooks, context.workspaceState);

  const handle: PanelContext["handle"] = (notebook, request) =>
    reportingErrors(() => {
      if (request.type === "run") return notebook.run(({ name }) => name === request.name);
      if (request.type === "export") return exportPlot(notebook, request);
      return openPlotPanel(panels, notebook, request);
    });
  const panels = { extensionUri, notebooks, handle };

  const commands: Record<string, (clicked?: unknown, selection?: unknown) => unknown> = {
    newAnalysis: (clicked, selection) =>
      newAnalysis(
        notebooks,
        [selection ?? clicked].flat().filter((uri) => uri instanceof vscode.Uri),
      ),
    newNotebook: () => newNotebook(notebooks),
    openExample: () => openExample(notebooks, extensionUri.fsPath),
    openWalkthrough: () => openWalkthrough(`${extension.id}#start`),
    addCard: () => addCard(notebooks),
    trainClassifier: () => computeKind(notebooks, "classifier"),
    computeSignificance: () => computeKind(notebooks, "significance"),
    computeLimit: () => computeKind(notebooks, "limit"),
    runStale: () => notebooks.requireActive().run(({ state }) => state !== "fresh"),
    stop: () => notebooks.requireActive().stop(),
    showResults: () => executeCommand("mll.results.focus"),
    async openPlot() {
      const notebook = notebooks.requireActive();
      await handle(notebook, { ...(await choosePlot(notebook)), type: "openPlot" });
    },
    export: () => exportAnything(notebooks.requireActive()),
    clearResults: () => clearNotebook(notebooks),
    submitScan: () => farm.submit(),
    showJobs: () => farm.show(),
    cancelJobs: () => farm.cancel(),
    resubmitJobs: () => farm.resubmit(),
  };

  context.subscriptions.push(
    serializer,
    notebooks,
    farm,
    registerLanguage(notebooks),
    followRelocations(notebooks),
    restorePlotPanels(panels),
    vscode.window.registerWebviewViewProvider("mll.results", new SidePanel(panels), {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.notebooks.createRendererMessaging("mll.cards").onDidReceiveMessage(({ editor, message }) => {
      const notebook = notebooks.of(editor.notebook);
      if (notebook) void handle(notebook, message);
    }),
    ...Object.entries(commands).map(([name, command]) =>
      registerCommand(`mll.${name}`, (...given) =>
        reportingErrors(async () => {
          const uri = notebookOfToolbar(given[0]);
          if (uri && TOOLBAR_COMMANDS.includes(name)) await notebooks.focus(uri);
          return command(...given);
        }),
      ),
    ),
  );
}
