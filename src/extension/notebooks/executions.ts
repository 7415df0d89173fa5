import type * as vscode from "vscode";

/** VS Code lets outputs change only within an execution, of which a cell has one at a time. This keeps track. */
export class Executions {
  /** VS Code allows none until the controller has been selected for the notebook. */
  allowed = false;
  readonly #controller: vscode.NotebookController;
  readonly #open = new Map<vscode.NotebookCell, { execution: vscode.NotebookCellExecution; started: boolean }>();

  constructor(controller: vscode.NotebookController) {
    this.#controller = controller;
  }

  /** Shows the cell as waiting, unless it is waiting or running already. A deleted cell is passed over. */
  enqueue(cell: vscode.NotebookCell): void {
    if (!this.allowed || this.#open.has(cell) || cell.index < 0) return;
    this.#open.set(cell, { execution: this.#controller.createNotebookCellExecution(cell), started: false });
  }

  start(cell: vscode.NotebookCell): void {
    this.enqueue(cell);
    const open = this.#open.get(cell);
    if (!open || open.started) return;
    open.started = true;
    open.execution.start(Date.now());
  }

  /** With `success` undefined, the cell gets neither a tick nor a cross. */
  end(cell: vscode.NotebookCell, success: boolean | undefined): void {
    this.#open.get(cell)?.execution.end(success, Date.now());
    this.#open.delete(cell);
  }

  endAll(): void {
    for (const cell of this.#open.keys()) this.end(cell, undefined);
  }

  /** Lets `change` alter the cell's outputs. A deleted cell is passed over. */
  edit(cell: vscode.NotebookCell, change: (execution: vscode.NotebookCellExecution) => void): void {
    if (!this.allowed || cell.index < 0) return;
    const open = this.#open.get(cell);
    if (open?.started) {
      change(open.execution);
      return;
    }
    // All in one turn: VS Code ignores a press of Run on a cell that is executing. The outputs of a waiting cell cannot
    // change, so it starts, ends, and waits again.
    const execution = open?.execution ?? this.#controller.createNotebookCellExecution(cell);
    execution.start();
    change(execution);
    execution.end(undefined);
    if (this.#open.delete(cell)) this.enqueue(cell);
  }
}
