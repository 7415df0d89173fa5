import path from "node:path";
import * as vscode from "vscode";
import { parseCrossSectionFb, parseLuminosityInvFb } from "../../events/units.ts";
import { InputError, messageOf } from "../../runtime/errors.ts";
import { createNotebookFile } from "../commands/create.ts";
import type { Engine } from "../engine/engine.ts";
import { answer } from "../errors.ts";
import type { Notebooks } from "../notebooks/notebooks.ts";
import type { ProcessAnswers } from "./analysis.ts";
import { commonColumns, featureChoices, weightChoices } from "./features.ts";
import { findEventFiles, pickFiles } from "./pick-files.ts";
import type { FileSurvey } from "./survey.ts";

type Role = "signal" | "background";

interface ChosenFiles {
  role: Role;
  files: string[];
  tree?: string;
  surveys: FileSurvey[];
}

const titled = (step: string): { title: string; ignoreFocusOut: true } => ({
  title: `New Analysis: ${step}`,
  ignoreFocusOut: true,
});

/** The message of a parser that refuses the text, for an input box. */
function complaintOf(parse: () => unknown): string | undefined {
  try {
    parse();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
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

async function chooseFiles(engine: Engine, role: Role, candidates: string[]): Promise<ChosenFiles> {
  const files = await pickFiles(titled(`${role} files`).title, candidates);
  const trees = await engine.call("trees", files[0]);
  const question = { ...titled(`${role} tree`), placeHolder: "Which one holds the events?" };
  const tree = trees.length > 1 ? await answer(vscode.window.showQuickPick(trees, question)) : undefined;
  const surveys = await Promise.all(files.map((file) => engine.call("survey", { file, tree })));
  return { role, files, tree, surveys };
}

async function chooseFeatures(surveys: FileSurvey[]): Promise<string[]> {
  const choices = featureChoices(commonColumns(surveys.map(({ columns }) => columns)));
  if (choices.length === 0) {
    throw new InputError("These files share no numeric column. Pick signal and background files of the same layout.");
  }
  const items = choices.map(({ expression, ticked, reason }) => ({
    label: expression,
    picked: ticked,
    description: reason && `looks like ${reason}`,
  }));
  const question = { ...titled("features"), placeHolder: "Tick what the classifier may learn from, at least one" };
  const picked = await answer(vscode.window.showQuickPick(items, { ...question, canPickMany: true }));
  return picked.length > 0 ? picked.map(({ label }) => label) : chooseFeatures(surveys);
}

async function chooseWeight({ role, surveys }: ChosenFiles): Promise<string | undefined> {
  const weights = weightChoices(commonColumns(surveys.map(({ columns }) => columns)));
  if (weights.length === 0 || surveys.every(({ selfNormalised }) => selfNormalised)) return undefined;
  const items = [...weights.map((weight) => ({ label: weight, weight })), { label: "Unweighted", weight: undefined }];
  const question = { ...titled(`${role} weights`), placeHolder: "Which column weighs the events?" };
  return (await answer(vscode.window.showQuickPick(items, question))).weight;
}

/** Files of one process share a cross-section, so taking slices for one process would misweigh them silently. */
async function groupIntoProcesses({ role, files }: ChosenFiles): Promise<string[][]> {
  if (files.length === 1) return [files];
  const items = [
    {
      label: "Separate processes or slices",
      detail: "Each file has its own rate.",
      groups: files.map((file) => [file]),
    },
    { label: "One process", detail: "The files are runs of the same simulation, with one rate.", groups: [files] },
  ];
  return (await answer(vscode.window.showQuickPick(items, titled(`the ${files.length} ${role} files are…`)))).groups;
}

function parseRate(text: string): ProcessAnswers["rate"] {
  if (/[a-z]\s*$/i.test(text)) {
    parseCrossSectionFb(text);
    return { cross_section: text.trim() };
  }
  const events = Number(text);
  if (events > 0 && Number.isFinite(events)) return { yield: events };
  throw new InputError("Give a number of events above zero, as in 1250.5, or a cross-section, as in 0.5 fb.");
}

/** `whenEmpty` says where the rate comes from if none is given, where that is possible. */
async function askRate(role: Role, files: string[], whenEmpty: string | undefined): Promise<ProcessAnswers["rate"]> {
  const parse = (text: string): ProcessAnswers["rate"] => (whenEmpty && !text.trim() ? undefined : parseRate(text));
  const text = vscode.window.showInputBox({
    ...titled(`${role} rate (${path.basename(files[0])}${files.length > 1 ? ", …" : ""})`),
    prompt: `Expected events, or a cross-section with its unit.${whenEmpty ? ` Leave it empty ${whenEmpty}.` : ""}`,
    placeHolder: "500, or 0.02 fb",
    validateInput: (typed) => complaintOf(() => parse(typed)),
  });
  return parse(await answer(text));
}

async function describeProcesses(chosen: ChosenFiles, folder: string): Promise<ProcessAnswers[]> {
  const weight = await chooseWeight(chosen);
  const ownRate = chosen.surveys.every(({ selfNormalised }) => selfNormalised);
  const whenEmpty = ownRate ? "for the file's own cross-section" : weight && "if the weights are expected events";
  const processes: ProcessAnswers[] = [];
  for (const group of await groupIntoProcesses(chosen)) {
    const files = group.map((file) => path.relative(folder, file).replaceAll(path.sep, "/"));
    processes.push({ files, tree: chosen.tree, weight, rate: await askRate(chosen.role, group, whenEmpty) });
  }
  return processes;
}

function askLuminosity(): Promise<string> {
  const validateInput = (typed: string): string | undefined => complaintOf(() => parseLuminosityInvFb(typed));
  const prompt = "The integrated luminosity, with its unit.";
  return answer(vscode.window.showInputBox({ ...titled("luminosity"), prompt, value: "3000 /fb", validateInput }));
}

/** From event files to a commented notebook that is already running. `selection` comes from the Explorer. */
export async function newAnalysis(notebooks: Notebooks, selection: vscode.Uri[]): Promise<void> {
  const { helper } = notebooks;
  const candidates = await candidatesFrom(selection);
  const signalFiles = await chooseFiles(helper, "signal", candidates);
  const others = candidates.filter((file) => !signalFiles.files.includes(file));
  const backgroundFiles = await chooseFiles(helper, "background", others);
  const surveys = [...signalFiles.surveys, ...backgroundFiles.surveys];
  const features = await chooseFeatures(surveys);

  const [firstFile] = signalFiles.files;
  const home =
    vscode.workspace.getWorkspaceFolder(vscode.Uri.file(firstFile)) ?? vscode.workspace.workspaceFolders?.[0];
  const folder = home?.uri.fsPath ?? path.dirname(firstFile);
  const signal = await describeProcesses(signalFiles, folder);
  const background = await describeProcesses(backgroundFiles, folder);
  const usesCrossSection = [...signal, ...background].some(({ rate, weight }) =>
    rate ? "cross_section" in rate : !weight,
  );
  const luminosity = usesCrossSection ? await askLuminosity() : undefined;

  const text = await helper.call("analysisNotebook", { signal, background, features, luminosity });
  const notebook = await notebooks.show(await createNotebookFile(folder, text));
  await vscode.commands.executeCommand("mll.showResults");
  await notebook.run(() => true);
}
