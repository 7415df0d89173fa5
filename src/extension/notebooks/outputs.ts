import * as vscode from "vscode";
import { reportText } from "../../figures/text.ts";
import { CARD_MIME, type CardView } from "../messages.ts";
import type { Executions } from "./executions.ts";

/** For copying, for screen readers, and for wherever the renderer cannot run. */
function asText({ kind, name, state, note, result }: CardView): string {
  const title = `${kind} ${name}${state === "fresh" ? "" : ` (${state}: ${note})`}`;
  return result ? reportText(title, result.report, result.warnings) : title;
}

const itemsOf = (view: CardView): vscode.NotebookCellOutputItem[] => [
  new vscode.NotebookCellOutputItem(Buffer.from(JSON.stringify(view)), CARD_MIME),
  vscode.NotebookCellOutputItem.text(asText(view)),
];

const looksSame = (a: CardView, b: CardView): boolean =>
  a.name === b.name &&
  a.state === b.state &&
  a.note === b.note &&
  a.result?.key === b.result?.key &&
  a.preview === b.preview;

interface Written {
  view: CardView;
  output: vscode.NotebookCellOutput;
}

/** Gives each card one output under its cell, and touches only those that changed. */
export class Outputs {
  readonly #executions: Executions;
  readonly #written = new WeakMap<vscode.NotebookCell, Written[]>();

  constructor(executions: Executions) {
    this.#executions = executions;
  }

  shownIn(cell: vscode.NotebookCell): CardView[] {
    return (this.#written.get(cell) ?? []).map(({ view }) => view);
  }

  /** Follows a cell's outputs as VS Code reports them. Those that the user cleared return with the next change. */
  observe(cell: vscode.NotebookCell, outputs: readonly vscode.NotebookCellOutput[]): void {
    if (outputs.length === 0) this.#written.delete(cell);
  }

  show(cell: vscode.NotebookCell, views: CardView[]): void {
    const before = this.#written.get(cell) ?? [];
    // A moved or pasted cell is a new one to the API, and brings outputs along.
    const inherited = !this.#written.has(cell) && cell.outputs.length > 0;
    const rebuilds = inherited || views.length < before.length;
    const kept = rebuilds ? [] : before;
    const isCurrent = (view: CardView, index: number): boolean => kept[index] && looksSame(view, kept[index].view);
    if (!rebuilds && views.every(isCurrent)) return;
    this.#executions.edit(cell, (execution) => {
      const written = views.map((view, index): Written => {
        if (isCurrent(view, index)) return kept[index];
        const output = kept[index]?.output ?? new vscode.NotebookCellOutput(itemsOf(view));
        // Replacing the items keeps the output's element, which the renderer then updates in place.
        if (kept[index]) void execution.replaceOutputItems(itemsOf(view), output);
        return { view, output };
      });
      const added = written.slice(kept.length).map(({ output }) => output);
      if (rebuilds) void execution.replaceOutput(added);
      else if (added.length > 0) void execution.appendOutput(added);
      this.#written.set(cell, written);
    });
  }
}
