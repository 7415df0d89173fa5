import fs from "node:fs";
import path from "node:path";
import { requireNoInput } from "../notebook/paths.ts";
import type { Cell } from "../notebook/text.ts";
import type { NotebookSource, Outcome } from "../notebook/types.ts";
import type { Threads } from "../runtime/threads.ts";
import { writeWhole } from "../runtime/write-file.ts";
import type { DocumentFormat, FigureFormat } from "./export-formats.ts";
import figureTask, { type FigureFile, type FigureStyle } from "./figure.task.ts";
import { toSummaryJson } from "./summary.ts";

/** Writes every figure as FOLDER/CARD-FIGURE.FORMAT, and gives the paths. */
export async function exportFigures(
  { source, outcomes }: { source: NotebookSource; outcomes: readonly Outcome[] },
  folder: string,
  formats: readonly FigureFormat[],
  threads: Threads,
  style: FigureStyle = {},
): Promise<string[]> {
  const figures: FigureFile[] = [];
  const taken = new Set<string>();
  for (const { name, report } of outcomes) {
    for (const plot of report.plots) {
      let stem = `${name}-${plot.id}`.replace(/[^\p{L}\p{N}_-]/gu, "_");
      // Some file systems do not tell letter case apart.
      while (taken.has(stem.toLowerCase())) stem += "_";
      taken.add(stem.toLowerCase());
      for (const format of formats) figures.push({ plot, format, file: path.join(folder, `${stem}.${format}`) });
    }
  }
  const files = figures.map(({ file }) => file);
  const read = outcomes.flatMap(({ provenance }) =>
    provenance.files.map((file) => path.resolve(source.path, "..", file.path)),
  );
  await requireNoInput(source, read, files);
  await threads.map(figureTask, { figures, style }, figures.length);
  return files;
}

/** `outcomes` must be fresh, as those of a run are. */
export interface NotebookResults {
  path: string;
  cells: readonly Cell[];
  outcomes: readonly Outcome[];
}

async function documentContents(notebook: NotebookResults, format: DocumentFormat): Promise<string | Uint8Array> {
  const { cells, outcomes } = notebook;
  const prose = cells.find((cell) => cell.kind === "prose")?.text ?? "";
  const title = /^# +(.+)/m.exec(prose)?.[1] ?? path.parse(notebook.path).name;
  if (format === "html") return (await import("./html.ts")).toHtml(title, cells, outcomes);
  if (format === "zip") return (await import("./hepdata.ts")).toHepData(title, outcomes);
  return format === "tex" ? (await import("./latex.ts")).toLatex(outcomes) : toSummaryJson(outcomes);
}

export const exportDocument = (notebook: NotebookResults, file: string, format: DocumentFormat): Promise<void> =>
  writeWhole(file, async (draft) => fs.writeFileSync(draft, await documentContents(notebook, format)));
