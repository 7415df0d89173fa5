import { randomUUID } from "node:crypto";
import type * as vscode from "vscode";
import { Uri } from "vscode";
import type { CardRequest } from "../messages.ts";
import type { Notebooks } from "../notebooks/notebooks.ts";
import type { OpenNotebook } from "../notebooks/open-notebook.ts";

/** What a panel needs of the extension. */
export interface PanelContext {
  extensionUri: vscode.Uri;
  notebooks: Notebooks;
  /** Does what a button on a card or a plot asks for. */
  handle(notebook: OpenNotebook, request: CardRequest): Promise<void>;
}

/** Loads one of the pages of dist/webview. It may fetch nothing but that folder's scripts. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, script: string): void {
  const folder = Uri.joinPath(extensionUri, "dist", "webview");
  // The toolkit probes the browser with one style element, and looks for its nonce in this meta tag.
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src 'nonce-${nonce}'`;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <title>MLL</title>
  </head>
  <body><script type="module" src="${webview.asWebviewUri(Uri.joinPath(folder, script))}"></script></body>
</html>`;
}
