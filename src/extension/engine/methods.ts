import path from "node:path";
import type { PointProgress } from "../../batch/progress.ts";
import type { SubmitRequest } from "../../batch/submit.ts";
import type { Exploration } from "../../cards/card.ts";
import { DataFiles } from "../../notebook/data-files.ts";
import { pathEdits, requireNoInput } from "../../notebook/paths.ts";
import type { RunListener } from "../../notebook/runner.ts";
import { Session } from "../../notebook/session.ts";
import { copyResults, moveResults, Store } from "../../notebook/store.ts";
import type { NotebookSource, NotebookStatus } from "../../notebook/types.ts";
import type { ColumnSource } from "../language/columns.ts";
import { complete } from "../language/completion.ts";
import { explain } from "../language/hover.ts";
import { mentionsAt } from "../language/names.ts";
import type { Position } from "../language/position.ts";
import { rename } from "../language/rename.ts";
import { type SamplesByRole, templatesFor } from "../language/templates.ts";
import { refine, sliderEdits } from "../sliders/edits.ts";
import { analysisNotebook } from "../wizard/analysis.ts";
import { labelsIn, surveyTable, treeChoices } from "../wizard/survey.ts";
import type { ExportRequest } from "./exports.ts";

interface NamedCard {
  source: NotebookSource;
  name: string;
}

interface NamedCards {
  source: NotebookSource;
  names: string[];
}

export interface FarmProgress {
  points: PointProgress[];
  summary: string;
  underWay: boolean;
}

/** The process's one argument is its cap on threads, or 0. */
const session = new Session({ threads: Number(process.argv[2]) });
const columnsOf: ColumnSource = (source, card) => session.columns(source, card);

/** What the extension can ask of a runner process. Each takes one argument, and gives plain data. */
export const METHODS = {
  status: (source: NotebookSource) => session.status(source),
  partial: ({ source, name }: NamedCard) => session.partial(source, name),
  async lookAtData({ notebookPath, stamps }: { notebookPath: string; stamps: NotebookStatus["stamps"] }) {
    const files = new DataFiles(path.dirname(notebookPath), new Store(notebookPath));
    const start = performance.now();
    const now = await Promise.all(stamps.map(([pattern]) => files.stampOfMatches(pattern)));
    return {
      changed: stamps.some(([, stamp], index) => stamp !== now[index]),
      milliseconds: performance.now() - start,
    };
  },
  async run({ source, names }: NamedCards, onEvent: RunListener) {
    // The outcomes have gone out as events already.
    const { problems, notices } = await session.run(source, names, onEvent);
    return { problems, notices };
  },
  explore: ({ source, name, change }: NamedCard & { change: Exploration }) => session.explore(source, name, change),
  refine: ({ source, names, change }: NamedCards & { change: Exploration }) => refine(session, source, names, change),
  sliderEdits: ({ source, names, change }: NamedCards & { change: Exploration }) => sliderEdits(source, names, change),
  export: async (request: ExportRequest) => (await import("./exports.ts")).writeExport(session, request),
  requireNoInput: ({ source, files, target }: { source: NotebookSource; files: string[]; target: string }) =>
    requireNoInput(source, files, [target]),
  pathEdits: ({ source, oldFolder }: { source: NotebookSource; oldFolder: string }) => pathEdits(source, oldFolder),
  clearResults: async (file: string) => (await import("../../batch/progress.ts")).clearAroundJobs(file),
  moveResults: ({ from, to }: { from: string; to: string }) => moveResults(from, to),
  copyResults: ({ from, to }: { from: string; to: string }) => copyResults(from, to),

  complete: (position: Position) => complete(position, columnsOf),
  explain: (position: Position) => explain(position, columnsOf),
  mentions: mentionsAt,
  rename: ({ position, newName }: { position: Position; newName: string }) => rename(session, position, newName),
  templates: ({ source, classes }: { source: NotebookSource; classes?: SamplesByRole }) =>
    templatesFor(source, columnsOf, classes),

  treeChoices,
  surveyTable,
  labelsIn,
  analysisNotebook,

  schedulers: async () => (await import("../../batch/site.ts")).installedSchedulers(),
  submitScan: async ({ source, name, request }: NamedCard & { request: SubmitRequest }) =>
    (await import("../../batch/submit.ts")).submitScan(source, name, request),
  async farmProgress({ source, name }: NamedCard): Promise<FarmProgress> {
    const { describeProgress, isUnderWay, scanProgress } = await import("../../batch/progress.ts");
    const points = await scanProgress(source, name);
    return { points, summary: describeProgress(points), underWay: points.some(isUnderWay) };
  },
  cancelScan: async ({ source, name }: NamedCard) =>
    (await import("../../batch/progress.ts")).cancelScan(source.path, name),
};
