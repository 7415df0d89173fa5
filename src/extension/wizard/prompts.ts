import * as vscode from "vscode";
import { messageOf } from "../../runtime/errors.ts";
import { asPlainText, showError } from "../errors.ts";
import type { Option, Prompt, Question } from "./dialogue.ts";

type Answer = string[] | undefined;
type Row = vscode.QuickPickItem & { value?: string };

const BROWSE: Row = { label: "$(folder-opened) Browse…", alwaysShow: true };

/** VS Code draws `$(name)` as an icon. */
const withoutIcons = (text: string): string => text.replaceAll("$(", "\\$(");

const rowsOf = (options: Option[]): Row[] =>
  options.flatMap(({ value, label = value, description, group }, index) => {
    const row = { value, label: withoutIcons(label), description };
    const startsGroup = group !== undefined && group !== options[index - 1]?.group;
    return startsGroup ? [{ label: group, kind: vscode.QuickPickItemKind.Separator }, row] : row;
  });

/** Shows the box until `listen` settles it or the user goes back. Dismissing it ends the whole command quietly. */
function show(
  box: vscode.QuickPick<Row> | vscode.InputBox,
  listen: (settle: (answer: string[]) => void) => void,
): Promise<Answer> {
  return new Promise<Answer>((resolve, reject) => {
    box.onDidTriggerButton(() => resolve(undefined));
    box.onDidHide(() => reject(new vscode.CancellationError()));
    listen(resolve);
    box.show();
  }).finally(() => box.dispose());
}

function askForText(box: vscode.InputBox, question: Question & { kind: "text" }): Promise<Answer> {
  const { prompt, example, chosen: [value = ""] = [], check } = question;
  Object.assign(box, { prompt: asPlainText(prompt), placeholder: example, value });
  const isValid = (): boolean => {
    try {
      check?.([box.value]);
      box.validationMessage = undefined;
    } catch (error) {
      box.validationMessage = asPlainText(messageOf(error));
    }
    return box.validationMessage === undefined;
  };
  return show(box, (settle) => {
    box.onDidChangeValue(isValid);
    box.onDidAccept(() => isValid() && settle([box.value]));
  });
}

/** The list is closed while the file dialog is open, which may itself be a list. So it gives what was ticked, and `BROWSE`. */
function askFromList(box: vscode.QuickPick<Row>, question: Question & { options: Option[] }): Promise<Answer> {
  const { kind, prompt, options, chosen = [], check } = question;
  const rows = [...rowsOf(options), ...(kind === "files" ? [BROWSE] : [])];
  Object.assign(box, {
    placeholder: prompt,
    items: rows,
    canSelectMany: kind !== "one",
    matchOnDescription: kind !== "files",
  });
  // VS Code gives the ticks in the list's order, and later questions follow the user's.
  let ticked: readonly Row[] = chosen.flatMap((value) => rows.filter((row) => row.value === value));
  if (kind !== "one") box.selectedItems = ticked;
  else if (ticked.length > 0) box.activeItems = ticked;

  /** With nothing ticked, Enter takes the highlighted row, or else the only match. */
  const picked = (): readonly Row[] => {
    const matches = rows.filter(({ value, label }) => value && label.toLowerCase().includes(box.value.toLowerCase()));
    return [ticked, box.activeItems, matches.length === 1 ? matches : []].find(({ length }) => length > 0) ?? [];
  };
  return show(box, (settle) => {
    box.onDidChangeSelection((now) => {
      ticked = [...new Set([...ticked.filter((row) => now.includes(row)), ...now])];
    });
    box.onDidAccept(async () => {
      const answer = picked().map(({ value = BROWSE.label }) => value);
      if (box.busy || answer.length === 0) return;
      box.busy = true;
      try {
        if (!answer.includes(BROWSE.label)) await check?.(answer);
        settle(answer);
      } catch (error) {
        box.busy = false;
        showError(error);
      }
    });
  });
}

export const promptInEditor: Prompt = async (question, canGoBack) => {
  const { window, QuickInputButtons } = vscode;
  const title = `New Analysis: ${question.title}`;
  const frame = { title, ignoreFocusOut: true, buttons: canGoBack ? [QuickInputButtons.Back] : [] };
  if (question.kind === "text") return askForText(Object.assign(window.createInputBox(), frame), question);
  const { kind, chosen = [], check } = question;
  const browsed =
    kind === "files" ? chosen.filter((file) => !question.options.some(({ value }) => value === file)) : [];
  const options = [...browsed.map((value) => ({ value })), ...question.options];
  const answer =
    options.length === 0
      ? [BROWSE.label]
      : await askFromList(Object.assign(window.createQuickPick<Row>(), frame), { ...question, options });
  if (!answer?.includes(BROWSE.label)) return answer;

  const added = await window.showOpenDialog({ title, canSelectMany: true });
  if (!added && options.length === 0) throw new vscode.CancellationError();
  const files = [
    ...new Set([...answer.filter((value) => value !== BROWSE.label), ...(added ?? []).map((uri) => uri.fsPath)]),
  ];
  try {
    await (added && check?.(files));
    if (added) return files;
  } catch (error) {
    showError(error);
  }
  return promptInEditor({ ...question, chosen: files }, canGoBack);
};
