import * as vscode from "vscode";
import { reportingErrors } from "../errors.ts";
import type { FromSidePanel, PinnedResult, Ready, ToSidePanel } from "../messages.ts";
import type { Notebooks } from "../notebooks/notebooks.ts";
import type { OpenNotebook } from "../notebooks/open-notebook.ts";
import { SliderController } from "../sliders/controller.ts";
import { cardsFollowing, sliderOrigin } from "../sliders/origin.ts";
import { loadPage } from "./page.ts";
import type { RequestHandler } from "./plot-panel.ts";

/** The list of the active notebook's results, with the selected one, its sliders and the pinned results. */
export class SidePanel implements vscode.WebviewViewProvider {
  readonly #extensionUri: vscode.Uri;
  readonly #notebooks: Notebooks;
  readonly #handle: RequestHandler;
  readonly #sliders: SliderController;
  readonly #selected = new WeakMap<OpenNotebook, string>();
  /** Copies, so that a result can be compared with what became of it, or with another notebook's. */
  #pinned: PinnedResult[] = [];
  #view: vscode.WebviewView | undefined;

  constructor(extensionUri: vscode.Uri, notebooks: Notebooks, handle: RequestHandler) {
    this.#extensionUri = extensionUri;
    this.#notebooks = notebooks;
    this.#handle = handle;
    this.#sliders = new SliderController(notebooks, (answer) => this.#post(answer));
    notebooks.onDidChangeActive(() => this.#showCards());
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.#view = view;
    view.webview.onDidReceiveMessage((message) => reportingErrors(() => this.#receive(message)));
    view.onDidChangeVisibility(() => this.#showCards());
    view.onDidDispose(() => {
      this.#view = undefined;
    });
    loadPage(view.webview, this.#extensionUri, "side-panel.js");
  }

  #post(message: ToSidePanel): void {
    if (this.#view?.visible) void this.#view.webview.postMessage(message);
  }

  #showCards(): void {
    const notebook = this.#notebooks.active;
    if (this.#view) this.#view.description = notebook && vscode.workspace.asRelativePath(notebook.document.uri);
    if (!notebook) {
      this.#post({ type: "cards" });
      return;
    }
    const { board, cards } = notebook;
    const views = cards.map((card) => board.view(card));
    // Until the user chooses, the panel shows what is running, or else where the notebook ends up.
    const selected =
      views.find(({ name }) => name === this.#selected.get(notebook)) ??
      views.find(({ state }) => state === "running") ??
      views.findLast(({ kind, result }) => kind === "limit" && result) ??
      views.findLast(({ result }) => result);
    const headings = views.map(({ name, kind, state, note }) => ({ name, kind, state, note }));
    const sliders = selected?.state === "fresh" ? sliderOrigin(cardsFollowing(cards, selected.name)) : undefined;
    this.#post({ type: "cards", cards: headings, selected, sliders });
  }

  #setPinned(results: PinnedResult[]): void {
    this.#pinned = results;
    this.#post({ type: "pinned", results });
  }

  async #receive(message: FromSidePanel | Ready): Promise<void> {
    switch (message.type) {
      case "ready":
        this.#showCards();
        return this.#setPinned(this.#pinned);
      case "start":
        return vscode.commands.executeCommand(`mll.${message.command}`);
      case "select":
        return this.#select(message.name);
      case "pin":
        return this.#pin(message.name);
      case "unpin":
        return this.#setPinned(this.#pinned.toSpliced(message.index, 1));
      case "explore":
      case "writeSliders":
        return this.#sliders.receive(message);
      default:
        return this.#handle(this.#notebooks.requireActive(), message);
    }
  }

  async #select(name: string): Promise<void> {
    const notebook = this.#notebooks.requireActive();
    this.#selected.set(notebook, name);
    this.#showCards();
    const card = notebook.cards.find((candidate) => candidate.name === name);
    if (card) await notebook.reveal(notebook.cellOf(card));
  }

  #pin(name: string): void {
    const report = this.#notebooks.requireActive().view(name)?.result?.report;
    // The first pin is the baseline, so a third takes the place of the second.
    if (report) this.#setPinned([...this.#pinned.slice(0, 1), { label: name, report }]);
  }
}
