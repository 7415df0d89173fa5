import * as vscode from "vscode";
import type { Span } from "../../notebook/types.ts";
import type { Notebooks } from "../notebooks/notebooks.ts";
import type { OpenNotebook } from "../notebooks/open-notebook.ts";
import { LANGUAGE, NOTEBOOK_TYPE } from "../notebooks/serializer.ts";
import { locationOf, type Snapshot, takeSnapshot, workspaceEdit } from "../notebooks/snapshot.ts";
import type { Completion } from "./completion.ts";
import type { Position } from "./position.ts";

const SELECTOR = { language: LANGUAGE, notebookType: NOTEBOOK_TYPE };

const ICONS: Record<Completion["role"], vscode.CompletionItemKind> = {
  template: vscode.CompletionItemKind.Snippet,
  key: vscode.CompletionItemKind.Property,
  choice: vscode.CompletionItemKind.EnumMember,
  card: vscode.CompletionItemKind.Reference,
  parameter: vscode.CompletionItemKind.Constant,
  column: vscode.CompletionItemKind.Field,
  function: vscode.CompletionItemKind.Function,
  tree: vscode.CompletionItemKind.Struct,
  file: vscode.CompletionItemKind.File,
  folder: vscode.CompletionItemKind.Folder,
};

function completionItem(completion: Completion, order: number, range: vscode.Range): vscode.CompletionItem {
  const { label, role, insert = label, detail, documentation } = completion;
  const item = new vscode.CompletionItem({ label, description: detail }, ICONS[role]);
  item.insertText = role === "template" || role === "function" ? new vscode.SnippetString(insert) : insert;
  item.documentation = documentation && new vscode.MarkdownString(documentation);
  item.sortText = String(order).padStart(6, "0");
  item.range = range;
  // As after typing, nothing in the next list is selected, so that Enter takes nothing from it unasked.
  const suggest = { command: "editor.action.triggerSuggest", title: "", arguments: [{ auto: true }] };
  if (role === "key" || role === "folder") item.command = suggest;
  return item;
}

interface Question {
  notebook: OpenNotebook;
  snapshot: Snapshot;
  position: Position;
  rangeOf(span: Span): vscode.Range;
}

/** Translates between VS Code and the pure functions of this folder, which run in the helper process. */
class Providers
  implements
    vscode.CompletionItemProvider,
    vscode.HoverProvider,
    vscode.DefinitionProvider,
    vscode.ReferenceProvider,
    vscode.RenameProvider,
    vscode.CodeActionProvider
{
  readonly #notebooks: Notebooks;

  constructor(notebooks: Notebooks) {
    this.#notebooks = notebooks;
  }

  async provideCompletionItems(text: vscode.TextDocument, at: vscode.Position): Promise<vscode.CompletionItem[]> {
    const { position } = this.#ask(text, at);
    const { span, items } = await this.#notebooks.helper.call("complete", position);
    // From the offsets and not the document, in which the user may have typed on.
    const range = new vscode.Range(
      at.translate(0, span.start - position.offset),
      at.translate(0, span.end - position.offset),
    );
    return items.map((item, order) => completionItem(item, order, range));
  }

  async provideHover(text: vscode.TextDocument, at: vscode.Position): Promise<vscode.Hover | undefined> {
    const { notebook, position, rangeOf } = this.#ask(text, at);
    const explanation = await this.#notebooks.helper.call("explain", position);
    if (!explanation) return undefined;
    const { code, documentation = "", card, span } = explanation;
    const result = card === undefined ? "" : (notebook.view(card)?.note ?? "");
    const contents = new vscode.MarkdownString().appendCodeblock(code, LANGUAGE);
    return new vscode.Hover(contents.appendMarkdown(documentation).appendText(result), rangeOf(span));
  }

  async provideDefinition(text: vscode.TextDocument, at: vscode.Position): Promise<vscode.Location[]> {
    const { snapshot, position } = this.#ask(text, at);
    const mentions = await this.#notebooks.helper.call("mentions", position);
    return mentions.filter(({ defines }) => defines).map(({ span }) => locationOf(snapshot, span));
  }

  async provideReferences(text: vscode.TextDocument, at: vscode.Position): Promise<vscode.Location[]> {
    const { snapshot, position } = this.#ask(text, at);
    return (await this.#notebooks.helper.call("mentions", position)).map(({ span }) => locationOf(snapshot, span));
  }

  async prepareRename(
    text: vscode.TextDocument,
    at: vscode.Position,
  ): Promise<{ range: vscode.Range; placeholder: string }> {
    const { position, rangeOf } = this.#ask(text, at);
    const [mention] = await this.#notebooks.helper.call("mentions", position);
    if (!mention) throw new Error("Only the name of a card, a parameter or a defined column can be renamed.");
    return { range: rangeOf(mention.span), placeholder: mention.name };
  }

  async provideRenameEdits(
    text: vscode.TextDocument,
    at: vscode.Position,
    newName: string,
  ): Promise<vscode.WorkspaceEdit> {
    const { snapshot, position } = this.#ask(text, at);
    return workspaceEdit(snapshot, await this.#notebooks.helper.call("rename", { position, newName }));
  }

  provideCodeActions(text: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] | undefined {
    return this.#notebooks.holding(text)?.diagnostics.quickFixes(text, range);
  }

  #ask(text: vscode.TextDocument, at: vscode.Position): Question {
    const notebook = this.#notebooks.holding(text);
    if (!notebook) throw new vscode.CancellationError();
    const snapshot = takeSnapshot(notebook.document);
    const cell = snapshot.codeCells.findIndex(({ document }) => document === text);
    const position = { source: snapshot.source, cell, offset: text.offsetAt(at) };
    return { notebook, snapshot, position, rangeOf: (span) => locationOf(snapshot, span).range };
  }
}

export function registerLanguage(notebooks: Notebooks): vscode.Disposable {
  const providers = new Providers(notebooks);
  const { languages } = vscode;
  return vscode.Disposable.from(
    languages.registerCompletionItemProvider(SELECTOR, providers, "$", "/", "[", "."),
    languages.registerHoverProvider(SELECTOR, providers),
    languages.registerDefinitionProvider(SELECTOR, providers),
    languages.registerReferenceProvider(SELECTOR, providers),
    languages.registerRenameProvider(SELECTOR, providers),
    languages.registerCodeActionsProvider(SELECTOR, providers, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
}
