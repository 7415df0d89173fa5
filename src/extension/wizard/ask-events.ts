// The wizard's questions on which events make each class, and what to learn from.
import { InputError } from "../../runtime/errors.ts";
import type { Ask, Option } from "./dialogue.ts";
import { columnExpression, commonColumns, type FeatureChoice, featureChoices, suspicionOf } from "./features.ts";
import { particleChoices } from "./particles.ts";
import type { EventTable, labelsIn, surveyTable, TableSurvey, treeChoices } from "./survey.ts";

export type ClassName = "signal" | "background";
export type ClassTables = Record<ClassName, TableSurvey[]>;

export interface WizardContext {
  /** The files to offer. */
  candidates: string[];
  /** Where the notebook goes, given the first signal file. */
  folderFor(file: string): string;
  /** A path as the user knows it. */
  shown(file: string): string;
  treeChoices: typeof treeChoices;
  surveyTable: typeof surveyTable;
  labelsIn: typeof labelsIn;
}

/** How a table that holds both classes is divided. */
interface Split {
  column: string;
  cuts: Record<ClassName, string>;
}

export const CLASS_NAMES = ["signal", "background"] as const;
const TREE_HINTS = { signal: /[Ss]ig|S$/, background: /[Bb](kg|ack|g)|B$/ };
export const holdsTable = (tables: EventTable[], { file, tree }: EventTable): boolean =>
  tables.some((other) => other.file === file && other.tree === tree);

/** A table without events may not show its columns. */
export const withEvents = (tables: TableSurvey[]): TableSurvey[] =>
  tables.every(({ isEmpty }) => isEmpty) ? tables : tables.filter(({ isEmpty }) => !isEmpty);

function choicesFor({ signal, background }: ClassTables): FeatureChoice[] {
  const all = [...withEvents(signal), ...withEvents(background)];
  if (!all.every(({ particles }) => particles)) return featureChoices(commonColumns(all.map(({ columns }) => columns)));
  const particlesOf = (tables: TableSurvey[]): Record<string, number>[] =>
    tables.map(({ particles = {} }) => particles);
  return particleChoices({ signal: particlesOf(signal), background: particlesOf(background) });
}

export async function chooseTables(
  ask: Ask,
  context: WizardContext,
  role: ClassName,
  signal: TableSurvey[],
): Promise<TableSurvey[]> {
  const { candidates, shown } = context;
  const check = async (tables: EventTable[]): Promise<void> => {
    const surveys = await Promise.all(tables.map(context.surveyTable));
    const all = [...signal, ...surveys];
    if (
      all.length === 0 ||
      choicesFor({ signal, background: surveys }).some(({ warning }) => !warning?.startsWith("looks"))
    )
      return;
    const files = [...new Set(all.map(({ file }) => shown(file)))].join(", ");
    throw new InputError(`No numeric column to learn from is in all of ${files}. Pick files of one layout.`);
  };
  const taken = [...new Set(signal.map(({ file }) => file))];
  const options = [...candidates.filter((file) => !taken.includes(file)), ...taken].map(
    (file): Option => ({
      value: file,
      label: shown(file),
      description: taken.includes(file) ? "the signal's file, if it holds both classes" : undefined,
    }),
  );
  const withTrees = (files: string[]): Promise<{ file: string; trees: string[] }[]> =>
    Promise.all(files.map(async (file) => ({ file, trees: await context.treeChoices(file) })));
  const files = await ask({
    kind: "files",
    title: `${role} files`,
    prompt: "Type to filter, tick one or more files, and press Enter",
    options,
    check: async (picked) =>
      check((await withTrees(picked)).flatMap(({ file, trees }) => (trees.length ? [] : { file }))),
  });
  const picked = await withTrees(files);
  const treeAmong = new Map<string, string>();
  for (const { file, trees } of picked) {
    if (trees.length === 0 || treeAmong.has(String(trees))) continue;
    const alike = picked.filter((other) => String(other.trees) === String(trees));
    const free = trees.filter((tree) => !holdsTable(signal, { file, tree }));
    const [tree] = await ask({
      kind: "one",
      title: `${role} tree`,
      prompt: `Which one holds the ${role} in ${shown(file)}?`,
      options: trees.map((value) => ({ value, description: free.includes(value) ? undefined : "the signal's" })),
      chosen: [free.find((name) => TREE_HINTS[role].test(name)) ?? free[0]],
      check: ([name]) => check(alike.map((other) => ({ file: other.file, tree: name }))),
    });
    treeAmong.set(String(trees), tree);
  }
  return Promise.all(
    picked.map(({ file, trees }) => context.surveyTable({ file, tree: treeAmong.get(String(trees)) })),
  );
}

export async function chooseSplit(ask: Ask, context: WizardContext, tables: TableSurvey[]): Promise<Split> {
  // Of `label` and `detailed_label`, the shorter is likelier to hold just the two classes.
  const rankOf = (name: string): number => (suspicionOf(name) === "a label" ? 1 / name.length : 0);
  const names = commonColumns(tables.map(({ columns }) => columns)).flatMap(({ name, list }) => (list ? [] : name));
  const labelsOf = async (column: string): Promise<string[]> => {
    const each = await Promise.all(tables.map(({ file, tree }) => context.labelsIn({ file, tree, column })));
    const labels = [...new Set(each.flat())];
    if (labels.length > 1) return labels;
    throw new InputError(
      `"${column}" is the same for all events. Pick another, or go back for other background files.`,
    );
  };
  const [column] = await ask({
    kind: "one",
    title: "label",
    prompt: `${context.shown(tables[0].file)} gives both classes. Which column tells them apart?`,
    options: names.toSorted((a, b) => rankOf(b) - rankOf(a)).map((value) => ({ value })),
    check: ([name]) => labelsOf(name),
  });
  const labels = await labelsOf(column);
  const ofSignal = await ask({
    kind: "several",
    title: "the signal's label",
    prompt: `Tick the values of ${column} that mean signal. All others are background.`,
    options: labels.map((value) => ({ value })),
    chosen: labels.filter((label) => /^(1|"(s|sig|signal)")$/i.test(label)),
    check({ length }) {
      if (length === labels.length) throw new InputError("Leave a value for the background.");
    },
  });
  const [is, isNot, right] =
    ofSignal.length === 1 ? ["==", "!=", ofSignal[0]] : ["in", "not in", `[${ofSignal.join(", ")}]`];
  const left = columnExpression(column);
  return { column, cuts: { signal: `${left} ${is} ${right}`, background: `${left} ${isNot} ${right}` } };
}

export async function chooseFeatures(ask: Ask, classes: ClassTables, split?: Split): Promise<FeatureChoice[]> {
  const choices = choicesFor(classes).filter(
    ({ expression }) => !split || expression !== columnExpression(split.column),
  );
  const picked = await ask({
    kind: "several",
    title: "features",
    prompt: "Tick what the classifier may learn from",
    options: choices.map(({ expression, ticked, warning }) => ({
      value: expression,
      description: warning,
      group: ticked ? "suggested" : warning ? "not advised" : "others",
    })),
    chosen: choices.flatMap(({ expression, ticked }) => (ticked ? expression : [])),
  });
  return choices.filter(({ expression }) => picked.includes(expression));
}
