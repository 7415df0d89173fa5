import * as vscode from "vscode";
import type { CardRequest, PlotAddress, Ready, ToPlotPanel } from "../messages.ts";
import { follow, followOn } from "../notebooks/followed-card.ts";
import type { OpenNotebook } from "../notebooks/open-notebook.ts";
import { loadPage, type PanelContext } from "./page.ts";

const VIEW_TYPE = "mll.plot";

/** What the panel shows. It holds no numbers of its own, so it can never show other ones than the card's cell. */
function messageFor(
  address: PlotAddress,
  notebook: OpenNotebook | undefined,
  trouble: string | undefined,
): ToPlotPanel {
  const { name, kind } = address.card;
  const view = notebook?.view(name);
  if (view?.kind !== kind) {
    const note = trouble ?? (notebook?.isChecked ? `The notebook no longer has a ${kind} of this name.` : undefined);
    return {
      address,
      card: { name, kind, state: note ? "invalid" : "checking", note: note ?? "Reading the notebook…" },
    };
  }
  const [preview, plot] = [view.preview, view.result?.report.plots].map((plots) =>
    plots?.find(({ id }) => id === address.plot),
  );
  const note = view.state === "fresh" && !plot ? "Its result no longer has this figure." : view.note;
  return {
    address,
    card: { name, kind, state: view.state, note },
    plot: preview ?? plot,
    isPreview: preview !== undefined,
  };
}

/** Has a panel follow one plot of one card, through edits, runs and renaming, and while its notebook has no tab. */
function attach(
  panel: vscode.WebviewPanel,
  first: PlotAddress,
  { extensionUri, notebooks, handle }: PanelContext,
): void {
  let address = first;
  let trouble: string | undefined;
  const uri = (): vscode.Uri => vscode.Uri.parse(address.notebook);
  const update = (): void => {
    const notebook = notebooks.at(uri());
    if (notebook) address = { ...address, card: followOn(address.card, notebook.cards) };
    const message = messageFor(address, notebook, trouble);
    panel.title = message.plot ? `${message.card.name}: ${message.plot.title}` : message.card.name;
    if (panel.visible) void panel.webview.postMessage(message);
  };
  const load = async (): Promise<void> => {
    trouble = undefined;
    update();
    if (!panel.visible) return;
    await vscode.workspace.openNotebookDocument(uri()).then(undefined, () => {
      trouble = `${vscode.workspace.asRelativePath(uri())} cannot be opened.`;
    });
    update();
  };
  const isOwn = (notebook: OpenNotebook): boolean => notebook.document.uri.toString() === address.notebook;
  const subscriptions = vscode.Disposable.from(
    notebooks.onDidChange((notebook) => isOwn(notebook) && (notebook.document.isClosed ? load() : update())),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      // The renamed file may be a folder above the notebook.
      const rename = files.find(({ oldUri }) => `${address.notebook}/`.startsWith(`${oldUri}/`));
      if (!rename) return;
      address = { ...address, notebook: rename.newUri + address.notebook.slice(String(rename.oldUri).length) };
      void load();
    }),
    panel.webview.onDidReceiveMessage((message: CardRequest | Ready) => {
      const notebook = notebooks.at(uri());
      return message.type === "ready" ? load() : notebook && handle(notebook, message);
    }),
  );
  panel.onDidDispose(() => subscriptions.dispose());
  panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png");
  loadPage(panel.webview, extensionUri, "plot-panel.js");
}

/** Opens one plot beside its notebook. */
export function openPlotPanel(
  context: PanelContext,
  notebook: OpenNotebook,
  { name, plot }: { name: string; plot: string },
): void {
  const card = notebook.cards.find((candidate) => candidate.name === name);
  if (!card) return;
  const address = { notebook: notebook.document.uri.toString(), card: follow(card, notebook.cards), plot };
  attach(vscode.window.createWebviewPanel(VIEW_TYPE, name, vscode.ViewColumn.Beside), address, context);
}

/** Brings the panels back when the window is reloaded. Each page has kept its address as its state. */
export const restorePlotPanels = (context: PanelContext): vscode.Disposable =>
  vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    async deserializeWebviewPanel(panel, address: PlotAddress | undefined) {
      if (address) attach(panel, address, context);
      else panel.dispose();
    },
  });
