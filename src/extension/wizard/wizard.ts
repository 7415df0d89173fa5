import path from "node:path";
import * as vscode from "vscode";
import { createNotebookFile } from "../commands/create.ts";
import type { Notebooks } from "../notebooks/notebooks.ts";
import type { WizardContext } from "./ask-events.ts";
import { converse } from "./dialogue.ts";
import { interview } from "./interview.ts";
import { promptInEditor } from "./prompts.ts";

const EVENT_FILES = "**/*.{parquet,parq,pq,root,lhe,lhef,lhco,csv,tsv,dat,txt,h5,hdf,hdf5,npy,npz,gz}";
/** The last are the folders of a MadGraph process, which hold hundreds of .dat and .txt files but no events. */
const NOT_SEARCHED = "**/{node_modules,.*,*.mll.results,Cards,SubProcesses,Source,HTML}/**";
const MOST_FILES_LISTED = 2000;

/** The event files of a folder or, with none given, of the workspace. */
async function findEventFiles(folder?: vscode.Uri): Promise<string[]> {
  const pattern = folder ? new vscode.RelativePattern(folder, EVENT_FILES) : EVENT_FILES;
  const found = await vscode.workspace.findFiles(pattern, NOT_SEARCHED, MOST_FILES_LISTED);
  return found.map((uri) => uri.fsPath).sort();
}

/** What the Explorer's selection offers: several files are the whole choice, and a single one comes first. */
async function candidatesFrom(selection: vscode.Uri[]): Promise<string[]> {
  const chosen = await Promise.all(
    selection.map(async (uri) => {
      const { type } = await vscode.workspace.fs.stat(uri);
      return type & vscode.FileType.Directory ? findEventFiles(uri) : [uri.fsPath];
    }),
  ).then((lists) => lists.flat());
  return [...new Set(chosen.length > 1 ? chosen : [...chosen, ...(await findEventFiles())])];
}

/** Going back asks again for all that was read. A failure is not kept, as the user may mend the file meanwhile. */
function remembering<Argument, Value>(read: (argument: Argument) => Promise<Value>): typeof read {
  const known = new Map<string, Value>();
  return async (argument) => {
    const key = JSON.stringify(argument);
    const value = known.get(key) ?? (await read(argument));
    known.set(key, value);
    return value;
  };
}

function folderFor(file: string): string {
  const home = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file)) ?? vscode.workspace.workspaceFolders?.[0];
  return home?.uri.fsPath ?? path.dirname(file);
}

/** From event files to a commented notebook that is already running. `selection` comes from the Explorer. */
export async function newAnalysis(notebooks: Notebooks, selection: vscode.Uri[]): Promise<void> {
  // Reading a large file must not hold up the helper, and ends with the wizard.
  const reader = notebooks.makeEngine();
  const context: WizardContext = {
    candidates: await candidatesFrom(selection),
    folderFor,
    shown: (file) => vscode.workspace.asRelativePath(file),
    treeChoices: remembering((file) => reader.call("treeChoices", file)),
    surveyTable: remembering((table) => reader.call("surveyTable", table)),
    labelsIn: remembering((column) => reader.call("labelsIn", column)),
  };
  const { folder, answers } = await converse(promptInEditor, (ask) => interview(ask, context)).finally(() =>
    reader.stop(),
  );
  const text = await notebooks.helper.call("analysisNotebook", answers);
  const notebook = await notebooks.show(await createNotebookFile(folder, text));
  await vscode.commands.executeCommand("mll.showResults");
  await notebook.run(() => true);
}
