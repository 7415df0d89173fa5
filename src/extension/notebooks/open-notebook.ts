import * as vscode from "vscode";
import type { CardStatus, NotebookSource, RunEvent } from "../../notebook/types.ts";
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

export interface Surroundings {
  controller: vscode.NotebookController;
  /** Answers while the notebook's own runner is busy. */
  helper: Engine;
  makeEngine(): Engine;
  log(text: string): void;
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
  readonly #watcher = new DataWatcher(() => this.inputsChanged());
  /** What the board's status describes. */
  #snapshot: Snapshot;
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
  }

  get source(): NotebookSource {
    return takeSnapshot(this.document).source;
  }

  get cards(): CardStatus[] {
    return this.board.status.cards;
  }

  /** The process for the sliders: the runner, which has the events, unless a run is in hand. */
  get explorer(): Engine {
    return this.board.isRunning ? this.#surroundings.helper : this.runner;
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

  /** Scrolls to a cell: to the top, so that its outputs are in view, or with the focus and its neighbours. */
  async reveal({ index }: vscode.NotebookCell, { forEditing } = { forEditing: false }): Promise<void> {
    const visible = vscode.window.visibleNotebookEditors.find(({ notebook }) => notebook === this.document);
    const editor = await vscode.window.showNotebookDocument(this.document, {
      viewColumn: visible?.viewColumn,
      preserveFocus: !forEditing,
    });
    editor.selection = new vscode.NotebookRange(index, index + 1);
    const { AtTop, InCenterIfOutsideViewport } = vscode.NotebookEditorRevealType;
    editor.revealRange(editor.selection, forEditing ? InCenterIfOutsideViewport : AtTop);
  }

  edited({ contentChanges, cellChanges }: vscode.NotebookDocumentChangeEvent): void {
    for (const { cell, outputs } of cellChanges) if (outputs) this.#outputs.observe(cell, outputs);
    if (contentChanges.length > 0 || cellChanges.some((change) => change.document)) this.inputsChanged();
  }

  inputsChanged(): void {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(this.refresh, SETTLING_MS);
  }

  /** Asks the engine for the state of every card. */
  readonly refresh = latestOnly(async () => {
    try {
      const snapshot = takeSnapshot(this.document);
      // The runner has what it could not store, as in a read-only folder.
      const status = await (this.runner.idle ? this.runner : this.#surroundings.helper).call("status", snapshot.source);
      if (this.document.isClosed) return;
      if (!isCurrent(this.#snapshot)) this.board.setFailures([]);
      this.#snapshot = snapshot;
      this.board.setStatus(status);
      this.#watcher.watch([snapshot.source.path, ...status.files]);
      this.#paint();
    } catch (error) {
      if (!(error instanceof Stopped))
        this.#surroundings.log(`Checking ${this.document.uri.fsPath} failed: ${error}\n`);
    }
  });

  /** Runs cards after what they depend on, once earlier runs are done. `cells` are those that VS Code asked for. */
  run(wanted: CardFilter, cells: vscode.NotebookCell[] = []): Promise<void> {
    const { signal } = this.#stops;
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
    this.#executions.allowed = false;
    this.stop();
    clearTimeout(this.#settling);
    vscode.Disposable.from(this.#watcher, this.diagnostics, this.#changed).dispose();
  }

  async #runNow(wanted: CardFilter, cells: vscode.NotebookCell[], signal: AbortSignal): Promise<void> {
    await this.refresh();
    signal.throwIfAborted();
    const snapshot = this.#snapshot;
    const names = this.cards.filter((card) => wanted(card, this.cellOf(card))).map(({ name }) => name);
    const running = new RunningCells(this.#executions, { snapshot, cards: this.cards, names, cells });
    // The runner hears only of named cards, so the faults of other text in these cells are added here.
    const problems = this.board.status.problems.filter(({ span }) => cells.includes(cellAt(snapshot, span)));
    const follow = (event: RunEvent): void => {
      const unchanged = isCurrent(snapshot);
      running.follow(event);
      this.board.apply(event, unchanged);
      this.#paint();
      if (problems.length === 0) running.endFinished(problems);
      if (event.type === "finished" && !unchanged) this.inputsChanged();
    };
    this.board.setFailures([]);
    try {
      const summary = await this.runner.call("run", { source: snapshot.source, names }, follow);
      problems.push(...summary.problems);
      if (isCurrent(snapshot)) this.board.setFailures(problems);
      for (const notice of summary.notices) void vscode.window.showWarningMessage(asPlainText(notice));
      running.startAll();
    } finally {
      this.board.endRun();
      this.#paint();
      running.endAll(problems);
      await this.refresh();
    }
  }

  #paint(): void {
    this.#changed.fire();
    if (this.document.isClosed || !isCurrent(this.#snapshot)) return;
    this.diagnostics.show(this.board.problems, this.#snapshot);
    this.#snapshot.codeCells.forEach((cell, index) => {
      this.#outputs.show(cell, this.board.viewsOfCell(index, this.#outputs.shownIn(cell)));
    });
  }
}
