import * as vscode from "vscode";
import type { Problem } from "../../notebook/types.ts";
import { replaceName } from "../language/words.ts";
import { locate, type Snapshot } from "./snapshot.ts";

/** The squiggles of one notebook, and the quick fixes of their near misses. */
export class Diagnostics implements vscode.Disposable {
  readonly #collection = vscode.languages.createDiagnosticCollection("mll");
  #shown: { problem: Problem; place: vscode.Location; diagnostic: vscode.Diagnostic }[] = [];

  show(problems: Problem[], snapshot: Snapshot): void {
    this.#shown = problems.map((problem) => {
      const place = locate(snapshot, problem.span);
      const diagnostic = Object.assign(new vscode.Diagnostic(place.range, problem.message), { source: "MLL" });
      return { problem, place, diagnostic };
    });
    this.#collection.clear();
    this.#collection.set(this.#shown.map(({ place, diagnostic }) => [place.uri, [diagnostic]]));
  }

  quickFixes(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    return this.#shown.flatMap(({ problem: { suggestion }, place, diagnostic }) => {
      if (!suggestion || place.uri.toString() !== document.uri.toString() || !place.range.intersection(range))
        return [];
      const text = document.getText(place.range);
      const mended = replaceName(text, suggestion);
      if (mended === text) return [];
      const fix = new vscode.CodeAction(`Change to "${suggestion.right}"`, vscode.CodeActionKind.QuickFix);
      fix.edit = new vscode.WorkspaceEdit();
      fix.edit.replace(place.uri, place.range, mended);
      return [Object.assign(fix, { diagnostics: [diagnostic], isPreferred: true })];
    });
  }

  dispose(): void {
    this.#collection.dispose();
  }
}
