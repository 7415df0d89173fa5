import fs from "node:fs";
import path from "node:path";
import type { Plot } from "../cards/plot.ts";
import type { Cell } from "../notebook/text.ts";
import type { Outcome } from "../notebook/types.ts";
import { writeWhole } from "../runtime/write-file.ts";
import { toCsv } from "./csv.ts";
import type { DocumentFormat, FigureFormat } from "./export-formats.ts";
import { toLatex } from "./latex.ts";
import { type SpecOptions, toSpec } from "./spec.ts";
import { toSummaryJson } from "./summary.ts";

export type FigureStyle = Partial<Pick<SpecOptions, "theme" | "log">>;

async function figureContents(
  plot: Plot,
  format: FigureFormat,
  { theme = "journal", log }: FigureStyle,
): Promise<string | Uint8Array> {
  if (format === "csv") return toCsv(plot);
  const spec = toSpec(plot, { theme, log });
  if (format === "vl.json") return `${JSON.stringify(spec)}\n`;
  const { toPdf, toPng, toSvg } = await import("./images.ts");
  const svg = await toSvg(spec);
  return format === "svg" ? svg : format === "png" ? toPng(svg) : toPdf(svg, plot.title);
}

export const exportFigure = (plot: Plot, file: string, format: FigureFormat, style: FigureStyle = {}): Promise<void> =>
  writeWhole(file, async (draft) => fs.writeFileSync(draft, await figureContents(plot, format, style)));

/** Writes every figure as FOLDER/CARD-FIGURE.FORMAT, and gives the paths. */
export async function exportFigures(
  outcomes: readonly Outcome[],
  folder: string,
  formats: readonly FigureFormat[],
  style: FigureStyle = {},
): Promise<string[]> {
  const files: string[] = [];
  const taken = new Set<string>();
  for (const { name, report } of outcomes) {
    for (const plot of report.plots) {
      let stem = `${name}-${plot.id}`.replace(/[^\p{L}\p{N}_-]/gu, "_");
      // Some file systems do not tell letter case apart.
      while (taken.has(stem.toLowerCase())) stem += "_";
      taken.add(stem.toLowerCase());
      for (const format of formats) {
        const file = path.join(folder, `${stem}.${format}`);
        await exportFigure(plot, file, format, style);
        files.push(file);
      }
    }
  }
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
  return format === "tex" ? toLatex(outcomes) : toSummaryJson(outcomes);
}

export const exportDocument = (notebook: NotebookResults, file: string, format: DocumentFormat): Promise<void> =>
  writeWhole(file, async (draft) => fs.writeFileSync(draft, await documentContents(notebook, format)));
