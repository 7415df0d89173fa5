import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import type { ParameterValue } from "../cards/card.ts";
import { DamagedNotebook, decodeNotebook, type ParsedNotebook, sourceOf } from "../notebook/text.ts";
import { FRONT_MATTER, type NotebookSource, type Problem } from "../notebook/types.ts";
import { InputError, messageOf } from "../runtime/errors.ts";
import { requireWithinLimit } from "../runtime/limits.ts";
import { print } from "./command.ts";

/** The options of every command that takes a notebook. */
export const NOTEBOOK_OPTIONS = {
  set: { type: "string", multiple: true },
  threads: { type: "string" },
  trust: { type: "boolean" },
} as const;

export interface NotebookFile extends ParsedNotebook {
  /** As the user typed it. */
  file: string;
  source: NotebookSource;
}

function readOverride(assignment: string): [string, ParameterValue] {
  const [, name, text] = /^\s*([^=\s]+)\s*=\s*(\S.*)$/s.exec(assignment) ?? [];
  if (!name) throw new InputError(`--set takes NAME=VALUE, not "${assignment}".`);
  const isData = /^([-+.\d[{"']|true$|false$)/.test(text);
  try {
    return [name, isData ? parse(text, { logLevel: "error" }) : text];
  } catch {
    throw new InputError(`The value in --set ${assignment} is not valid YAML. Close its brackets and quotes.`);
  }
}

export function openNotebook(file: string, options: { set?: string[]; trust?: boolean }): NotebookFile {
  const overrides = Object.fromEntries((options.set ?? []).map(readOverride));
  try {
    requireWithinLimit(fs.statSync(file).size, "notebookBytes", "bytes of notebook", "Name a .mll file.");
    const notebook = decodeNotebook(fs.readFileSync(file));
    const source = { ...sourceOf(path.resolve(file), notebook.cells), overrides, trusted: options.trust };
    if (source.cells.length === 0)
      throw new InputError("There are no cells. Put cards between lines of ```mll and ```.");
    return { ...notebook, file, source };
  } catch (error) {
    const cause =
      error instanceof InputError ? error.message : `It cannot be read (${messageOf(error)}). Check the path.`;
    throw new InputError(`${file}:${error instanceof DamagedNotebook ? error.line : 1}: ${cause}`);
  }
}

/** Prints each as `file:line: message`. */
export function printProblems({ file, cells }: NotebookFile, problems: readonly Problem[]): void {
  const code = cells.filter((cell) => cell.kind === "code");
  for (const { span, message } of problems) {
    const { line, text } = span.cell === FRONT_MATTER ? cells[0] : code[span.cell];
    print(`${file}:${line + text.slice(0, span.start).split("\n").length - 1}: ${message}`, process.stderr);
  }
}
