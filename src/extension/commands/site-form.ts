import * as vscode from "vscode";
import { answer } from "../errors.ts";

const FIELDS = {
  partition: { label: "Partition", prompt: "The partition or queue to run in" },
  time: { label: "Time", prompt: "The longest that a job may take, such as 2h or 02:00:00" },
  memory: { label: "Memory", prompt: "The memory of a job, such as 4G" },
  threads: { label: "Cores", prompt: "The cores of a job" },
  options: { label: "Other options", prompt: "The scheduler's own, as NAME=VALUE with ; between them" },
  node: { label: "Node.js", prompt: "The path of Node.js on the farm's machines, if the editor's own is not there" },
};

type FieldName = keyof typeof FIELDS;

/** A site's options as the user typed them. */
export type SiteForm = Partial<Record<FieldName, string>>;

const complaintAbout = (field: FieldName, typed: string): string | undefined =>
  field === "threads" && !/^\s*([1-9]\d*)?\s*$/.test(typed) ? "Give a whole number of cores, such as 4." : undefined;

/** Lists the options for the user to change, until they choose to submit. */
export async function fillSiteForm(title: string, start: SiteForm): Promise<SiteForm> {
  const form = { ...start };
  for (;;) {
    const items: (vscode.QuickPickItem & { field?: FieldName })[] = [
      { label: "$(rocket) Submit" },
      ...(Object.keys(FIELDS) as FieldName[]).map((field) => ({
        field,
        label: FIELDS[field].label,
        description: form[field] || "default",
      })),
    ];
    const { field } = await answer(vscode.window.showQuickPick(items, { title, ignoreFocusOut: true }));
    if (!field) return form;
    const validateInput = (typed: string): string | undefined => complaintAbout(field, typed);
    const question = { title, prompt: FIELDS[field].prompt, value: form[field], validateInput, ignoreFocusOut: true };
    form[field] = (await vscode.window.showInputBox(question))?.trim() ?? form[field];
  }
}
