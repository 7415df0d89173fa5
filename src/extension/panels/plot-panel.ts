import * as vscode from "vscode";
import type { CardRequest, Ready, ToPlotPanel } from "../messages.ts";
import type { OpenNotebook } from "../notebooks/open-notebook.ts";
import { loadPage } from "./page.ts";

export type RequestHandler = (notebook: OpenNotebook, request: CardRequest) => Promise<void>;

export interface PlotChoice {
  notebook: OpenNotebook;
  name: string;
  plot: string;
}

/** Opens one plot beside the notebook. It follows its card through edits and runs. */
export function openPlotPanel(extensionUri: vscode.Uri, choice: PlotChoice, handle: RequestHandler): void {
  const { notebook, name } = choice;
  const panel = vscode.window.createWebviewPanel("mll.plot", name, vscode.ViewColumn.Beside);
  const update = (): void => {
    const view = notebook.view(name);
    const plot = [...(view?.preview ?? []), ...(view?.result?.report.plots ?? [])].find(({ id }) => id === choice.plot);
    if (!view || !plot) return;
    const { kind, state, note } = view;
    panel.title = `${name}: ${plot.title}`;
    void panel.webview.postMessage({ card: { name, kind, state, note }, plot } satisfies ToPlotPanel);
  };
  const subscriptions = vscode.Disposable.from(
    notebook.onDidChange(update),
    panel.webview.onDidReceiveMessage((message: CardRequest | Ready) =>
      message.type === "ready" ? update() : handle(notebook, message),
    ),
  );
  panel.onDidDispose(() => subscriptions.dispose());
  panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png");
  loadPage(panel.webview, extensionUri, "plot-panel.js");
}
