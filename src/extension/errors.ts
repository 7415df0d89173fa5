import * as vscode from "vscode";
import { messageOf } from "../runtime/errors.ts";
import { Stopped } from "./engine/engine.ts";

/** A notification turns `[text](link)` into a link, which may run a command. A notebook's names must stay text. */
export const asPlainText = (message: string): string => message.replaceAll("](", "] (");

export const showError = (error: unknown): void => void vscode.window.showErrorMessage(asPlainText(messageOf(error)));

/** Runs what the user asked for, and shows its failure as a notification. */
export async function reportingErrors(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (error instanceof Stopped || error instanceof vscode.CancellationError) return;
    showError(error);
  }
}

/** The answer to a prompt. Dismissing the prompt ends the whole command quietly. */
export async function answer<Value>(prompt: Thenable<Value | undefined>): Promise<Value> {
  const value = await prompt;
  if (value === undefined) throw new vscode.CancellationError();
  return value;
}
