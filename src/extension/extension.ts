// Activation only registers things. Everything heavy is in the runner process and the webviews.
import * as vscode from "vscode";
import { addCard, choosePlot, clearResults, computeKind } from "./commands/cards.ts";
import { newNotebook, openExample } from "./commands/create.ts";
import { exportAnything, exportPlot } from "./commands/export.ts";
import { Farm } from "./commands/farm.ts";
import { reportingErrors } from "./errors.ts";
import { registerLanguage } from "./language/providers.ts";
import { Notebooks } from "./notebooks/notebooks.ts";
import { registerSerializer } from "./notebooks/serializer.ts";
import { openPlotPanel, type RequestHandler } from "./panels/plot-panel.ts";
import { SidePanel } from "./panels/side-panel.ts";
import { newAnalysis } from "./wizard/wizard.ts";

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, extension } = context;
  const { executeCommand, registerCommand } = vscode.commands;
  const serializer = registerSerializer();
  const notebooks = new Notebooks(context);
  const farm = new Farm(notebooks, context.workspaceState);

  const handle: RequestHandler = (notebook, request) =>
    reportingErrors(() => {
      if (request.type === "run") return notebook.run(({ name }) => name === request.name);
      if (request.type === "export") return exportPlot(notebook, request);
      return openPlotPanel(extensionUri, { notebook, ...request }, handle);
    });

  const commands: Record<string, (clicked?: unknown, selection?: unknown) => unknown> = {
    newAnalysis: (clicked, selection) =>
      newAnalysis(
        notebooks,
        [selection ?? clicked].flat().filter((uri) => uri instanceof vscode.Uri),
      ),
    newNotebook: () => newNotebook(notebooks),
    openExample: () => openExample(notebooks, extensionUri.fsPath),
    openWalkthrough: () => executeCommand("workbench.action.openWalkthrough", `${extension.id}#start`),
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
    clearResults: () => clearResults(notebooks),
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
    vscode.window.registerWebviewViewProvider("mll.results", new SidePanel(extensionUri, notebooks, handle), {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.notebooks.createRendererMessaging("mll.cards").onDidReceiveMessage(({ editor, message }) => {
      const notebook = notebooks.of(editor.notebook);
      if (notebook) void handle(notebook, message);
    }),
    ...Object.entries(commands).map(([name, command]) =>
      registerCommand(`mll.${name}`, (...given) => reportingErrors(() => command(...given))),
    ),
  );
}
