import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import * as vscode from "vscode";
import { resultsFolder } from "../../notebook/store.ts";
import { type CardStatus, FRONT_MATTER, type NotebookSource, type RunEvent } from "../../notebook/types.ts";
import { InputError, messageOf } from "../../runtime/errors.ts";
import { type Engine, Stopped } from "../engine/engine.ts";
import { asPlainText } from "../errors.ts";
import { latestOnly } from "../latest.ts";
import type { CardView } from "../messages.ts";
import { Board } from "./board.ts";
import { DataWatcher } from "./data-watcher.ts";
import { Diagnostics } from "./diagnostics.ts";
import { Executions } from "./executions.ts";
import { Outputs } from "./outputs.ts";
import { RunningCells } from "./run.ts";
import { cellAt, isCurrent, type Snapshot, takeSnapshot } from "./snapshot.ts";

/** Long enough to pass over the middle of a word, and short enough to feel immediate. */
const SETTLING_MS = 150;
/** A check that takes longer, as when a large file has to be read through, withdraws "Up to date" meanwhile. */
const PATIENCE_MS = 1500;

export interface Surroundings {
  controller: vscode.NotebookController;
  /** Answers while the notebook's own runner is busy. */
  helper: Engine;
  makeEngine(): Engine;
}

/** Picks the cards to run. */
export type CardFilter = (card: CardStatus, cell: vscode.NotebookCell) => boolean;

/** A notebook that is open in the editor. It keeps outputs and squiggles in step with its text, data and runs. */
export class OpenNotebook implements vscode.Disposable {
  readonly document: vscode.NotebookDocument;
  /** Its own process, so that Stop leaves other notebooks alone. It keeps the events between runs. */
  readonly runner: Engine;
  readonly board = new Board();
  readonly diagnostics = new Diagnostics();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #surroundings: Surroundings;
  readonly #executions: Executions;
  readonly #outputs: Outputs;
  readonly #watcher: DataWatcher;
  /** What the board's status describes. */
  #snapshot: Snapshot;
  #isChecked = false;
  /** Whether the data are known to have changed since the board's status. */
  #hasNewData = false;
  #hadTab = false;
  #isDisposed = false;
  #runsInHand = 0;
  #settling: NodeJS.Timeout | undefined;
  #queue = Promise.resolve();
  #stops = new AbortController();

  constructor(document: vscode.NotebookDocument, surroundings: Surroundings) {
    this.document = document;
    this.runner = surroundings.makeEngine();
    this.#surroundings = surroundings;
    this.#executions = new Executions(surroundings.controller);
    this.#outputs = new Outputs(this.#executions);
    this.#snapshot = takeSnapshot(document);
    const notebookPath = document.uri.fsPath;
    this.#watcher = new DataWatcher({
      lookAtData: async () => {
        const { stamps } = this.board.status;
        return stamps.length > 0
          ? surroundings.helper.call("lookAtData", { notebookPath, stamps }).catch(() => undefined)
          : undefined;
      },
      // A run of its own stores all the time, and tells of that itself.
      storeStamp: async () =>
        this.#runsInHand > 0
          ? undefined
          : fs.stat(resultsFolder(notebookPath)).then(
              ({ mtimeMs }) => mtimeMs,
              () => 0,
            ),
      onChange: (what) => {
        if (what === "data") this.#hasNewData = true;
        return this.refresh();
      },
    });
  }

  /** Whether `cards` is known yet. */
  get isChecked(): boolean {
    return this.#isChecked;
  }

  /** One that VS Code or a plot panel holds in the background has none. */
  get tab(): vscode.Tab | undefined {
    const uri = this.document.uri.toString();
    const tabs = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputNotebook && input.uri.toString() === uri);
    return (
      tabs.find(({ isActive, group }) => isActive && group.isActive) ?? tabs.find(({ isActive }) => isActive) ?? tabs[0]
    );
  }

  get source(): NotebookSource {
    return takeSnapshot(this.document).source;
  }

  get cards(): CardStatus[] {
    return this.board.status.cards;
  }

  /** The process for the sliders: the runner, which has the events, unless a run is in hand. */
  get explorer(): Engine {
    return this.#runsInHand > 0 ? this.#surroundings.helper : this.runner;
  }

  get isBound(): boolean {
    return this.#executions.allowed;
  }

  view(name: string): CardView | undefined {
    const card = this.cards.find((candidate) => candidate.name === name);
    return card && this.board.view(card);
  }

  cellOf(card: CardStatus): vscode.NotebookCell {
    return cellAt(this.#snapshot, card.span);
  }

  bind(selected: boolean): void {
    this.#executions.allowed = selected;
    this.#paint();
  }

  /** Closing its last tab ends a notebook's run and withdraws its Problems, though VS Code may keep it for minutes. */
  followTabs(): void {
    const hasTab = this.tab !== undefined;
    if (hasTab === this.#hadTab) return;
    this.#hadTab = hasTab;
    if (!hasTab) this.stop();
    this.#paint();
  }

  /** Brings its tab to the front, and keeps it from being a preview, which the next click on a file would replace. */
  show({ preserveFocus } = { preserveFocus: false }): Thenable<vscode.NotebookEditor> {
    return vscode.window.showNotebookDocument(this.document, {
      viewColumn: this.tab?.group.viewColumn,
      preview: false,
      preserveFocus,
    });
  }

  /** Scrolls to a cell: to the top, so that its outputs are in view, or with the focus and its neighbours. */
  async reveal({ index }: vscode.NotebookCell, { forEditing } = { forEditing: false }): Promise<void> {
    const editor = await this.show({ preserveFocus: !forEditing });
    editor.selection = new vscode.NotebookRange(index, index + 1);
    const { AtTop, InCenterIfOutsideViewport } = vscode.NotebookEditorRevealType;
    editor.revealRange(editor.selection, forEditing ? InCenterIfOutsideViewport : AtTop);
  }

  edited({ contentChanges, cellChanges }: vscode.NotebookDocumentChangeEvent): void {
    if (contentChanges.length > 0 || cellChanges.some((change) => change.document)) this.inputsChanged();
  }

  inputsChanged(): void {
    clearTimeout(this.#settling);
    if (!this.#isDisposed) this.#settling = setTimeout(this.refresh, SETTLING_MS);
  }

  /** Asks the engine for the state of every card. */
  readonly refresh = latestOnly(async () => {
    const isOutdated = this.#hasNewData || !isCurrent(this.#snapshot);
    const slow = isOutdated ? setTimeout(() => this.#doubt("Looking at what has changed…"), PATIENCE_MS) : undefined;
    this.#hasNewData = false;
    try {
      await this.#check();
    } catch (error) {
      // Stop kills the process that was asked, and the question still needs its answer.
      if (error instanceof Stopped) this.inputsChanged();
      else this.#doubt(`The notebook could not be checked. ${messageOf(error)}`);
    } finally {
      clearTimeout(slow);
    }
  });

  /** Runs cards after what they depend on, once earlier runs are done. `cells` are those that VS Code asked for. */
  run(wanted: CardFilter, cells: vscode.NotebookCell[] = []): Promise<void> {
    const { signal } = this.#stops;
    if (this.tab?.isPreview) void this.show({ preserveFocus: true });
    for (const cell of cells) this.#executions.enqueue(cell);
    const turn = this.#queue.then(() => this.#runNow(wanted, cells, signal));
    this.#queue = turn.catch(() => {});
    return turn;
  }

  /** Ends the run in hand and those that wait. */
  stop(): void {
    this.#stops.abort(new Stopped());
    this.#stops = new AbortController();
    this.runner.stop();
    this.#executions.endAll();
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#executions.allowed = false;
    this.stop();
    clearTimeout(this.#settling);
    vscode.Disposable.from(this.#watcher, this.diagnostics, this.#changed).dispose();
  }

  async #check(): Promise<void> {
    if (this.#isDisposed) return;
    const snapshot = takeSnapshot(this.document);
    const { source } = snapshot;
    // VS Code may hold a renamed or deleted notebook for minutes, and a check would make its results folder again.
    if (!this.#hadTab && !existsSync(source.path)) throw new InputError("Its file has gone.");
    // The runner has what it could not store, as in a read-only folder.
    const engine = this.runner.idle ? this.runner : this.#surroundings.helper;
    const status = await engine.call("status", source);
    const { unfinished } = this.board;
    for (const { name, kind, state } of status.cards) {
      // A scan may have been cut short before the notebook was opened.
      const mayHavePoints = unfinished.has(name) || (!this.#isChecked && state === "new");
      if (
        kind === "scan" &&
        mayHavePoints &&
        (state === "new" || state === "stale") &&
        !this.board.running.includes(name)
      ) {
        const partial = await engine.call("partial", { source, name });
        if (partial || unfinished.has(name)) unfinished.set(name, partial);
      }
    }
    if (this.#isDisposed) return;
    this.#snapshot = snapshot;
    this.#isChecked = true;
    this.board.doubt = undefined;
    this.board.setStatus(status);
    this.#paint();
  }

  #doubt(why: string): void {
    this.board.doubt = why;
    this.#paint();
  }

  async #runNow(wanted: CardFilter, cells: vscode.NotebookCell[], signal: AbortSignal): Promise<void> {
    await this.refresh();
    signal.throwIfAborted();
    const [snapshot, { cards, board }] = [this.#snapshot, this];
    const names = cards.filter((card) => wanted(card, this.cellOf(card))).map(({ name }) => name);
    const running = new RunningCells(this.#executions, { snapshot, cards, names, cells });
    // The runner hears only of named cards, so the faults of other text in these cells are added here.
    const problems = board.status.problems.filter(({ span }) => cells.includes(cellAt(snapshot, span)));
    const follow = (event: RunEvent): void => {
      const unchanged = isCurrent(snapshot);
      running.follow(event);
      board.apply(event, unchanged);
      if (event.type === "failed") board.setbacks.fail(event.name, event.problems, cards);
      this.#paint();
      if (problems.length === 0) running.endFinished(problems);
      if (event.type === "finished" && !unchanged) this.inputsChanged();
    };
    board.setbacks.retry(running.unfinished);
    board.setbacks.meet(problems);
    this.#runsInHand++;
    try {
      const summary = await this.runner.call("run", { source: snapshot.source, names }, follow);
      problems.push(...summary.problems);
      board.setbacks.block(running.unfinished, summary.problems);
      for (const notice of summary.notices) void vscode.window.showWarningMessage(asPlainText(notice));
    } catch (error) {
      // The process has died, and the cards that it was computing say so.
      for (const { name, span } of error instanceof Stopped ? [] : cards) {
        if (board.running.includes(name))
          board.setbacks.fail(name, [{ card: name, span, message: messageOf(error) }], cards);
      }
      throw error;
    } finally {
      this.#runsInHand--;
      board.endRun();
      this.#paint();
      running.endAll(problems);
      await this.refresh();
    }
  }

  #paint(): void {
    if (this.#isDisposed) return;
    this.#changed.fire();
    // The places of problems hold only in the text that was checked. A card's cell stays its cell through an edit.
    if (!this.#hadTab) this.diagnostics.show([], this.#snapshot);
    else if (isCurrent(this.#snapshot)) this.diagnostics.show(this.board.problems, this.#snapshot);
    const { codeCells, frontMatterCell } = this.#snapshot;
    const show = (cell: vscode.NotebookCell, index: number): void =>
      this.#outputs.show(cell, this.board.viewsOfCell(index, this.#outputs.shownIn(cell)));
    codeCells.forEach(show);
    if (frontMatterCell) show(frontMatterCell, FRONT_MATTER);
  }
}
