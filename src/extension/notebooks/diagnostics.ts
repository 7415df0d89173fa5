import * as vscode from "vscode";
import type { Problem } from "../../notebook/types.ts";
import { cellAt, locationOf, type Snapshot, workspaceEdit } from "./snapshot.ts";

/** The squiggles of one notebook, and the quick fixes of their near misses. */
export class Diagnostics implements vscode.Disposable {
  readonly #collection = vscode.languages.createDiagnosticCollection("mll");
  /** `text` is the cell's as it was checked. A fix's offsets hold for no other. */
  #shown: { place: vscode.Location; diagnostic: vscode.Diagnostic; text: string; fix?: vscode.CodeAction }[] = [];

  show(problems: Problem[], snapshot: Snapshot): void {
    this.#shown = problems.map((problem) => {
      const place = locationOf(snapshot, problem.span);
      const diagnostic = Object.assign(new vscode.Diagnostic(place.range, problem.message), { source: "MLL" });
      const { cell } = problem.span;
      const edits = problem.fix?.edits.map(({ text, ...range }) => ({ span: { cell, ...range }, text })) ?? [];
      const fix = problem.fix && {
        ...new vscode.CodeAction(problem.fix.title, vscode.CodeActionKind.QuickFix),
        edit: workspaceEdit(snapshot, edits),
        diagnostics: [diagnostic],
        isPreferred: true,
      };
      return { place, diagnostic, text: cellAt(snapshot, problem.span).document.getText(), fix };
    });
    this.#collection.clear();
    this.#collection.set(this.#shown.map(({ place, diagnostic }) => [place.uri, [diagnostic]]));
  }

  quickFixes(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const isHere = ({ uri, range: marked }: vscode.Location): boolean =>
      uri.toString() === document.uri.toString() &&
      marked.start.line <= range.end.line &&
      range.start.line <= marked.end.line;
    // All those of the cursor's line are offered, as the cursor is seldom on the word. Its own come first.
    const isUnder = ({ range: marked }: vscode.Location): number => Number(marked.intersection(range) !== undefined);
    return this.#shown
      .filter(({ place, text }) => isHere(place) && text === document.getText())
      .sort((a, b) => isUnder(b.place) - isUnder(a.place))
      .flatMap(({ fix }) => fix ?? []);
  }

  dispose(): void {
    this.#collection.dispose();
  }
}
