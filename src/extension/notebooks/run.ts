import type * as vscode from "vscode";
import type { CardStatus, Problem, RunEvent } from "../../notebook/types.ts";
import type { Executions } from "./executions.ts";
import { cellAt, type Snapshot } from "./snapshot.ts";

/** The cards asked for, and those behind them that have yet to be computed. */
export function cardsToRun(cards: CardStatus[], asked: string[]): CardStatus[] {
  const names = new Set(asked);
  for (const name of names) {
    // A scan computes its inputs at its own points, and leaves their cells alone.
    const card = cards.find((candidate) => candidate.name === name && candidate.kind !== "scan");
    for (const input of card?.inputs ?? []) names.add(input);
  }
  return cards.filter((card) => names.has(card.name) && (card.state !== "fresh" || asked.includes(card.name)));
}

interface RunRequest {
  snapshot: Snapshot;
  cards: CardStatus[];
  /** The cards and the cells that were asked for. A cell may hold no card, and a card needs no cell to be asked. */
  names: string[];
  cells: vscode.NotebookCell[];
}

/** Drives the spinners, ticks and crosses of the cells in one run from the events of their cards. */
export class RunningCells {
  readonly #executions: Executions;
  readonly #snapshot: Snapshot;
  /** The cell of each card that has not finished. */
  readonly #unfinished: Map<string, vscode.NotebookCell>;
  readonly #open: Set<vscode.NotebookCell>;

  constructor(executions: Executions, { snapshot, cards, names, cells }: RunRequest) {
    this.#executions = executions;
    this.#snapshot = snapshot;
    this.#unfinished = new Map(cardsToRun(cards, names).map(({ name, span }) => [name, cellAt(snapshot, span)]));
    this.#open = new Set([...cells, ...this.#unfinished.values()]);
    for (const cell of this.#open) executions.enqueue(cell);
  }

  /** The cards of this run that have not finished. */
  get unfinished(): string[] {
    return [...this.#unfinished.keys()];
  }

  follow(event: RunEvent): void {
    const cell = this.#unfinished.get(event.name);
    if (cell) this.#executions.start(cell);
    if (event.type === "finished") this.#unfinished.delete(event.name);
  }

  /** Ends the cells whose cards have all finished. */
  endFinished(problems: Problem[]): void {
    for (const cell of this.#open) if (this.#isFinished(cell)) this.#end(cell, problems);
  }

  endAll(problems: Problem[]): void {
    for (const cell of this.#open) this.#end(cell, problems);
  }

  #isFinished(cell: vscode.NotebookCell): boolean {
    return ![...this.#unfinished.values()].includes(cell);
  }

  #end(cell: vscode.NotebookCell, problems: Problem[]): void {
    const isFaulty = problems.some(({ span }) => cellAt(this.#snapshot, span) === cell);
    this.#open.delete(cell);
    this.#executions.end(cell, isFaulty ? false : this.#isFinished(cell) || undefined);
  }
}
