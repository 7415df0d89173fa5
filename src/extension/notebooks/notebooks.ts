import * as vscode from "vscode";
import { InputError } from "../../runtime/errors.ts";
import { Engine, type EngineOptions } from "../engine/engine.ts";
import { reportingErrors } from "../errors.ts";
import { OpenNotebook, type Surroundings } from "./open-notebook.ts";
import { LANGUAGE, NOTEBOOK_TYPE } from "./serializer.ts";

const CONTROLLER_ID = "mll";

const settings: EngineOptions["settings"] = () => {
  const configuration = vscode.workspace.getConfiguration("mll");
  return { threads: configuration.get("threads", 0), storeMegabytes: configuration.get("storeMegabytes") };
};

/** The notebooks that are open, and the one controller that runs them. */
export class Notebooks implements vscode.Disposable {
  /** Answers status, completion and the wizard, and never computes. */
  readonly helper: Engine;
  readonly #activeChanged = new vscode.EventEmitter<void>();
  /** Fires when another notebook becomes the active one, or when the active one's cards change. */
  readonly onDidChangeActive = this.#activeChanged.event;
  readonly #changed = new vscode.EventEmitter<OpenNotebook>();
  /** Fires when a notebook's cards change, and when VS Code has let go of it. */
  readonly onDidChange = this.#changed.event;
  readonly #open = new Map<vscode.NotebookDocument, OpenNotebook>();
  readonly #extensionId: string;
  readonly #surroundings: Surroundings;
  readonly #subscriptions: vscode.Disposable;
  #active: OpenNotebook | undefined;

  constructor(context: vscode.ExtensionContext) {
    const channel = vscode.window.createOutputChannel("MLL");
    const log = (text: string): void => channel.append(text);
    const makeEngine = (): Engine =>
      new Engine({ entry: context.asAbsolutePath("dist/node/runner.js"), settings, log });
    const controller = this.#makeController();
    this.helper = makeEngine();
    this.#extensionId = context.extension.id;
    this.#surroundings = { controller, helper: this.helper, makeEngine };
    const { workspace, window } = vscode;
    this.#subscriptions = vscode.Disposable.from(
      channel,
      controller,
      controller.onDidChangeSelectedNotebooks(({ notebook, selected }) => this.of(notebook)?.bind(selected)),
      workspace.onDidOpenNotebookDocument((document) => this.of(document)),
      workspace.onDidCloseNotebookDocument((document) => this.#close(document)),
      workspace.onDidChangeNotebookDocument((event) => this.of(event.notebook)?.edited(event)),
      workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("mll") && this.#retireRunners()),
      workspace.onDidGrantWorkspaceTrust(() => this.#refreshAll()),
      window.tabGroups.onDidChangeTabs(() => this.#followEditors()),
      window.onDidChangeVisibleNotebookEditors(() => this.#followEditors()),
      window.onDidChangeActiveNotebookEditor(() => this.#followEditors()),
    );
    this.#followEditors();
  }

  /** The notebook last worked in, which stays the active one while a panel or another file has the focus. */
  get active(): OpenNotebook | undefined {
    return this.#active;
  }

  makeEngine(): Engine {
    return this.#surroundings.makeEngine();
  }

  requireActive(): OpenNotebook {
    if (!this.#active) throw new InputError("Open a .mll notebook first, or make one with MLL: New Notebook.");
    return this.#active;
  }

  /** Other notebook types have none, nor have versions that are not files, such as the old side of a diff. */
  of(document: vscode.NotebookDocument): OpenNotebook | undefined {
    const known = this.#open.get(document);
    if (known || document.notebookType !== NOTEBOOK_TYPE || document.uri.scheme !== "file" || document.isClosed) {
      return known;
    }
    const notebook = new OpenNotebook(document, this.#surroundings);
    notebook.onDidChange(() => {
      this.#changed.fire(notebook);
      if (notebook === this.#active) this.#activeChanged.fire();
    });
    this.#open.set(document, notebook);
    this.#surroundings.controller.updateNotebookAffinity(document, vscode.NotebookControllerAffinity.Preferred);
    notebook.followTabs();
    void notebook.refresh();
    return notebook;
  }

  at(uri: vscode.Uri): OpenNotebook | undefined {
    return [...this.#open.values()].find(({ document }) => document.uri.toString() === uri.toString());
  }

  /** A press on a notebook's toolbar does not move the focus, so this makes that notebook the active one. */
  async focus(uri: vscode.Uri): Promise<void> {
    const notebook = this.at(uri);
    if (!notebook || notebook === this.#active) return;
    await notebook.show();
    this.#activate(notebook);
  }

  /** The notebook that has this text as a cell. */
  holding(text: vscode.TextDocument): OpenNotebook | undefined {
    return [...this.#open.values()].find(({ document }) => document.getCells().some((cell) => cell.document === text));
  }

  async show(uri: vscode.Uri): Promise<OpenNotebook> {
    const editor = await vscode.window.showNotebookDocument(await vscode.workspace.openNotebookDocument(uri));
    await this.#selectController(editor);
    return this.#require(editor.notebook);
  }

  dispose(): void {
    this.helper.stop();
    vscode.Disposable.from(...this.#open.values(), this.#subscriptions, this.#activeChanged, this.#changed).dispose();
  }

  #require(document: vscode.NotebookDocument): OpenNotebook {
    const notebook = this.of(document);
    if (!notebook)
      throw new InputError("Save this notebook as a .mll file first: its paths and results need a folder.");
    return notebook;
  }

  #makeController(): vscode.NotebookController {
    const controller = vscode.notebooks.createNotebookController(CONTROLLER_ID, NOTEBOOK_TYPE, "MLL");
    controller.supportedLanguages = [LANGUAGE];
    controller.interruptHandler = (document) => this.of(document)?.stop();
    controller.executeHandler = (cells, document) =>
      reportingErrors(() => this.#require(document).run((_card, cell) => cells.includes(cell), cells));
    return controller;
  }

  /** VS Code would select the controller only at the first run, and stored results could not show until then. */
  async #selectController(notebookEditor: vscode.NotebookEditor): Promise<void> {
    if (this.of(notebookEditor.notebook)?.isBound !== false) return;
    const choice = { notebookEditor, id: CONTROLLER_ID, extension: this.#extensionId };
    await vscode.commands.executeCommand("notebook.selectKernel", choice);
  }

  #followEditors(): void {
    const { activeNotebookEditor, visibleNotebookEditors } = vscode.window;
    for (const editor of visibleNotebookEditors) void this.#selectController(editor);
    const focused = activeNotebookEditor && this.of(activeNotebookEditor.notebook);
    const visible = visibleNotebookEditors.map(({ notebook }) => this.of(notebook)).find(Boolean);
    for (const notebook of this.#open.values()) notebook.followTabs();
    this.#activate([focused, this.#active, visible].find((notebook) => notebook?.tab));
  }

  #activate(notebook: OpenNotebook | undefined): void {
    if (notebook === this.#active) return;
    this.#active = notebook;
    void vscode.commands.executeCommand("setContext", "mll.hasNotebook", notebook !== undefined);
    this.#activeChanged.fire();
  }

  #close(document: vscode.NotebookDocument): void {
    const notebook = this.#open.get(document);
    this.#open.delete(document);
    notebook?.dispose();
    if (notebook === this.#active) this.#activate(undefined);
    this.#followEditors();
    if (notebook) this.#changed.fire(notebook);
  }

  /** A process keeps the settings that it started with. */
  #retireRunners(): void {
    for (const { runner } of this.#open.values()) if (runner.idle) runner.stop();
  }

  #refreshAll(): void {
    for (const notebook of this.#open.values()) notebook.inputsChanged();
  }
}
