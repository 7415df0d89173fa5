// The wizard's questions, and what follows from the answers. It knows nothing of VS Code.
import path from "node:path";
import { parseCrossSectionFb, parseLuminosityInvFb } from "../../events/units.ts";
import { InputError } from "../../runtime/errors.ts";
import type { AnalysisAnswers, ProcessAnswers } from "./analysis.ts";
import type { Ask, Option } from "./dialogue.ts";
import {
  columnExpression,
  commonColumns,
  type FeatureChoice,
  featureChoices,
  suspicionOf,
  type WeightChoice,
  weightChoices,
} from "./features.ts";
import { particleChoices } from "./particles.ts";
import { processNames } from "./process-names.ts";
import type { EventTable, labelsIn, surveyTable, TableSurvey, treeChoices } from "./survey.ts";

type Role = "signal" | "background";
type Classes = Record<Role, TableSurvey[]>;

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
  cuts: Record<Role, string>;
}

interface Process {
  role: Role;
  tables: TableSurvey[];
  isSplit: boolean;
  weight?: WeightChoice;
}

const ROLES = ["signal", "background"] as const;
const TREE_HINTS = { signal: /[Ss]ig|S$/, background: /[Bb](kg|ack|g)|B$/ };
/** The names of the other cards in the notebook. */
const RESERVED = ["score", "search", "reach", "upper_limit"];

const holds = (tables: EventTable[], { file, tree }: EventTable): boolean =>
  tables.some((other) => other.file === file && other.tree === tree);

function choicesFor({ signal, background }: Classes): FeatureChoice[] {
  const all = [...signal, ...background];
  if (!all.every(({ particles }) => particles)) return featureChoices(commonColumns(all.map(({ columns }) => columns)));
  const particlesOf = (tables: TableSurvey[]): Record<string, number>[] =>
    tables.map(({ particles = {} }) => particles);
  return particleChoices({ signal: particlesOf(signal), background: particlesOf(background) });
}

async function chooseTables(
  ask: Ask,
  context: WizardContext,
  role: Role,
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
    const free = trees.filter((tree) => !holds(signal, { file, tree }));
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

async function chooseSplit(ask: Ask, context: WizardContext, tables: TableSurvey[]): Promise<Split> {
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

async function chooseFeatures(ask: Ask, classes: Classes, split?: Split): Promise<FeatureChoice[]> {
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

async function chooseWeight(ask: Ask, role: Role, tables: TableSurvey[]): Promise<WeightChoice | undefined> {
  const choices = weightChoices(
    commonColumns(tables.flatMap(({ columns, hasOwnWeight }) => (hasOwnWeight ? [] : [columns]))),
  );
  if (choices.length === 0) return undefined;
  const rows = (factors: boolean, description?: string): Option[] =>
    choices.flatMap((choice) =>
      (choice.role === "factor") === factors ? { value: choice.expression, description } : [],
    );
  const options = [
    ...rows(false),
    { value: "", label: "Unweighted" },
    ...rows(true, "may be only a factor or a variation"),
  ];
  const [picked] = await ask({
    kind: "one",
    title: `${role} weights`,
    prompt: "Which column weighs the events?",
    options,
  });
  return choices.find(({ expression }) => expression === picked);
}

/** Files of one process share a cross-section, so taking slices for one process would misweigh them silently. */
async function chooseProcesses(ask: Ask, role: Role, classes: Classes): Promise<Process[]> {
  const tables = classes[role];
  const weight = await chooseWeight(ask, role, tables);
  const processOf = (own: TableSurvey[]): Process => ({
    role,
    tables: own,
    isSplit: ROLES.every((each) => holds(classes[each], own[0])),
    weight: own[0].hasOwnWeight ? undefined : weight,
  });
  const apart = tables.map((table) => processOf([table]));
  const readings = apart.map(({ tables: [{ tree, hasOwnWeight }], isSplit }) => String([tree, hasOwnWeight, isSplit]));
  if (tables.length === 1 || new Set(readings).size > 1) return apart;
  const [grouping] = await ask({
    kind: "one",
    title: `the ${tables.length} ${role} files are…`,
    prompt: "Does each have a rate of its own?",
    options: [
      { value: "Separate processes or slices", description: "each file has its own rate" },
      { value: "One process", description: "runs of the same simulation, with one rate" },
    ],
  });
  return grouping === "One process" ? [processOf(tables)] : apart;
}

/** What the prompt says of an empty answer, and whether one will do. */
function ownRateOf({ tables, weight, isSplit }: Process): { isKnown: boolean; remark: string } {
  const sections = isSplit ? [] : tables.flatMap(({ crossSection }) => crossSection ?? []);
  const doubt = sections.find((section) => section.kind === "ambiguous");
  if (doubt) return { isKnown: false, remark: `The file does not settle it: ${doubt.why}.` };
  const [first] = sections;
  if (first?.kind === "known") {
    const own = sections.length === 1 ? `file's own ${Number((first.fb / 1000).toPrecision(4))} pb` : "files' own";
    return { isKnown: true, remark: `Leave it empty for the ${own}.` };
  }
  const isKnown = weight !== undefined && weight.role !== "generator";
  return { isKnown, remark: isKnown ? "Leave it empty if the weights are expected events." : "" };
}

async function chooseRate(ask: Ask, process: Process, name: string, files: string[]): Promise<ProcessAnswers["rate"]> {
  const { role, isSplit } = process;
  const { isKnown, remark } = ownRateOf(process);
  const parse = ([typed]: string[]): ProcessAnswers["rate"] => {
    const text = typed.trim();
    if (isKnown && !text) return undefined;
    // A cross-section belongs to all the events of a file, before the cut that picks out one class.
    if (/[a-z]$/i.test(text) && !isSplit) {
      parseCrossSectionFb(text);
      return { cross_section: text };
    }
    const events = Number(text);
    if (events > 0 && Number.isFinite(events)) return { yield: events };
    const other = isSplit ? "A file of both classes has no one cross-section" : "Or give a cross-section, as in 0.5 fb";
    throw new InputError(`Give a number of events above zero, as in 1250.5. ${other}.`);
  };
  const wanted = isSplit ? "Expected events" : "Expected events, or a cross-section with its unit,";
  const prompt =
    `${wanted} for ${files[0]}${files.length > 1 ? ` and ${files.length - 1} more` : ""}. ${remark}`.trim();
  const example = isSplit ? "500" : "500, or 0.02 fb";
  return parse(await ask({ kind: "text", title: `${role} rate (${name})`, prompt, example, check: parse }));
}

/** The notebook's `weight`, and which part of it is the generator's where a cross-section could not tell. */
function weightKeys(
  { weight }: Process,
  rate: ProcessAnswers["rate"],
): Pick<ProcessAnswers, "weight" | "generator_weight"> {
  if (!weight) return {};
  const needsSaying = rate && "cross_section" in rate && weight.expression.endsWith("]");
  return { weight: weight.expression, generator_weight: needsSaying ? weight.expression : undefined };
}

export async function interview(
  ask: Ask,
  context: WizardContext,
): Promise<{ folder: string; answers: AnalysisAnswers }> {
  const signal = await chooseTables(ask, context, "signal", []);
  const classes = { signal, background: await chooseTables(ask, context, "background", signal) };
  const ofBoth = signal.filter((table) => holds(classes.background, table));
  const split = ofBoth.length > 0 ? await chooseSplit(ask, context, ofBoth) : undefined;
  const features = await chooseFeatures(ask, classes, split);
  const processes: Process[] = [];
  for (const role of ROLES) processes.push(...(await chooseProcesses(ask, role, classes)));

  const folder = context.folderFor(signal[0].file);
  const names = processNames(processes, folder, RESERVED);
  const answers: AnalysisAnswers = {
    signal: [],
    background: [],
    features: features.map(({ expression }) => expression),
    define: Object.assign({}, ...features.map(({ define }) => define)),
  };
  let needsLuminosity = false;
  for (const [index, process] of processes.entries()) {
    const { role, tables, isSplit } = process;
    const files = tables.map(({ file }) => path.relative(folder, file).replaceAll(path.sep, "/"));
    const rate = await chooseRate(ask, process, names[index], files);
    const cut = isSplit ? split?.cuts[role] : undefined;
    answers[role].push({ name: names[index], files, tree: tables[0].tree, cut, ...weightKeys(process, rate), rate });
    needsLuminosity ||= rate ? "cross_section" in rate : !process.weight;
  }
  if (needsLuminosity) {
    [answers.luminosity] = await ask({
      kind: "text",
      title: "luminosity",
      prompt: "The integrated luminosity, with its unit.",
      chosen: ["3000 /fb"],
      check: ([text]) => parseLuminosityInvFb(text),
    });
  }
  return { folder, answers };
}
