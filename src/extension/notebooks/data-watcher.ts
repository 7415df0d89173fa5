import path from "node:path";
import * as vscode from "vscode";

/** Tells when a notebook's data may have changed, wherever the files lie. */
export class DataWatcher implements vscode.Disposable {
  readonly #onChange: () => void;
  readonly #watchers = new Map<string, vscode.FileSystemWatcher>();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /**
   * Watches the folders of these files from now on. A folder, because a glob may come to match a new file; and for
   * good, because a deleted file is no longer listed and may come back.
   */
  watch(files: string[]): void {
    for (const folder of files.map((file) => path.dirname(file))) {
      if (this.#watchers.has(folder)) continue;
      const watcher = vscode.workspace.createFileSystemWatcher(
        new vscode.RelativePattern(vscode.Uri.file(folder), "*"),
      );
      for (const on of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) on(this.#onChange);
      this.#watchers.set(folder, watcher);
    }
  }

  dispose(): void {
    for (const watcher of this.#watchers.values()) watcher.dispose();
  }
}
