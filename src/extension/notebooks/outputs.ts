import * as vscode from "vscode";
import { reportText } from "../../figures/text.ts";
import { keyOf } from "../../runtime/hash.ts";
import { CARD_MIME, type CardView } from "../messages.ts";
import type { Executions } from "./executions.ts";

/** For copying, for screen readers, and for wherever the renderer cannot run. */
function asText({ kind, name, state, note, result }: CardView): string {
  const title = `${kind} ${name}${state === "fresh" ? "" : ` (${state}: ${note})`}`;
  return result ? reportText(title, result.report, result.warnings) : title;
}

const stampOf = ({ result, ...rest }: CardView): string => keyOf(result?.key, rest);

function outputOf(view: CardView): vscode.NotebookCellOutput {
  const items = [
    new vscode.NotebookCellOutputItem(Buffer.from(JSON.stringify(view)), CARD_MIME),
    vscode.NotebookCellOutputItem.text(asText(view)),
  ];
  return new vscode.NotebookCellOutput(items, { stamp: stampOf(view) });
}

/**
 * Gives each card one output under its cell. A cell's outputs are always replaced together, and VS Code redraws those
 * that differ. They cannot be addressed one by one: VS Code may keep an old output in place of the one that it was
 * given, and then drops updates to the latter without a word.
 */
export class Outputs {
  readonly #executions: Executions;
  readonly #written = new WeakMap<vscode.NotebookCell, { views: CardView[]; hasArrived: boolean }>();

  constructor(executions: Executions) {
    this.#executions = executions;
  }

  shownIn(cell: vscode.NotebookCell): CardView[] {
    return this.#written.get(cell)?.views ?? [];
  }

  show(cell: vscode.NotebookCell, views: CardView[]): void {
    const written = this.#written.get(cell);
    // Once a write has arrived, the cell's own outputs count: they may since have been pasted, restored or cleared.
    const held =
      written?.hasArrived === false ? written.views.map(stampOf) : cell.outputs.map(({ metadata }) => metadata?.stamp);
    if (String(views.map(stampOf)) === String(held)) return;
    this.#executions.edit(cell, (execution) => {
      const write = { views, hasArrived: false };
      const arrive = (): void => {
        write.hasArrived = true;
      };
      this.#written.set(cell, write);
      execution.replaceOutput(views.map(outputOf)).then(arrive, arrive);
    });
  }
}
