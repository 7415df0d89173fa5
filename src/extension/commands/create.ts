import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { answer } from "../errors.ts";
import type { Notebooks } from "../notebooks/notebooks.ts";

const FIRST_EXAMPLE = "search.mll";

const STARTER = `# Analysis

These toy events run as they are. For your own, replace \`generate\` with \`file\`, and list the classifier's
\`features\`.

\`\`\`mll
sample: signal
generate: {events: 50000, gaussian: {mean: 0.3, dim: 2}}
yield: 500
---
sample: background
generate: {events: 50000, gaussian: {mean: -0.3, dim: 2}}
yield: 50000
\`\`\`

\`\`\`mll
classifier: score
signal: signal
background: background
\`\`\`

\`\`\`mll
likelihood: search
classifier: score
---
limit: upper_limit
likelihood: search
\`\`\`
`;

const homeFolder = (): string => vscode.workspace.workspaceFolders?.[0].uri.fsPath ?? os.homedir();

/** Writes a notebook under a name that is free. It is a file from the start, as its paths and results need a folder. */
export async function createNotebookFile(folder: string, text: string): Promise<vscode.Uri> {
  let file = path.join(folder, "analysis.mll");
  for (let number = 2; existsSync(file); number++) file = path.join(folder, `analysis-${number}.mll`);
  await fs.writeFile(file, text, { flag: "wx" });
  return vscode.Uri.file(file);
}

export async function newNotebook(notebooks: Notebooks): Promise<void> {
  await notebooks.show(await createNotebookFile(homeFolder(), STARTER));
}

/** Opens a copy, since an update replaces the extension's folder. A copy that the user has edited is kept. */
export async function openExample(notebooks: Notebooks, extensionPath: string): Promise<void> {
  const [source, target] = [path.join(extensionPath, "examples"), path.join(homeFolder(), "mll-examples")];
  const all = (await fs.readdir(source)).filter((file) => file.endsWith(".mll"));
  const files = [...new Set([FIRST_EXAMPLE, ...all])];
  const items = await Promise.all(
    files.map(async (file) => {
      const text = await fs.readFile(path.join(source, file), "utf8");
      return { label: /^# (.+)/m.exec(text)?.[1] ?? file, description: file };
    }),
  );
  const options = { title: "Open an Example", placeHolder: `It is copied to ${target}`, matchOnDescription: true };
  const { description: file } = await answer(vscode.window.showQuickPick(items, options));
  await fs.cp(source, target, { recursive: true, force: false });
  await notebooks.show(vscode.Uri.file(path.join(target, file)));
}
