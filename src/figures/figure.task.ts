import fs from "node:fs";
import type { Plot } from "../cards/plot.ts";
import { plainText } from "../cards/style/tex.ts";
import { defineTask } from "../runtime/task.ts";
import { writeWhole } from "../runtime/write-file.ts";
import { toCsv } from "./csv.ts";
import type { FigureFormat } from "./export-formats.ts";
import type { SpecOptions } from "./spec.ts";

export type FigureStyle = Partial<Pick<SpecOptions, "theme" | "log">>;

async function figureContents(
  plot: Plot,
  format: FigureFormat,
  { theme = "journal", log }: FigureStyle,
): Promise<string | Uint8Array> {
  if (format === "csv") return toCsv(plot);
  const { specOf, toSvg } = await import("./images.ts");
  if (format === "vl.json") return `${JSON.stringify(await specOf(plot, { theme, log }))}\n`;
  const svg = await toSvg(plot, { theme, log });
  if (format === "svg") return svg;
  const { toPdf, toPng } = await import("./convert.ts");
  return format === "png" ? toPng(svg) : toPdf(svg, plainText(plot.title));
}

export const exportFigure = (plot: Plot, file: string, format: FigureFormat, style: FigureStyle = {}): Promise<void> =>
  writeWhole(file, async (draft) => fs.writeFileSync(draft, await figureContents(plot, format, style)));

export interface FigureFile {
  plot: Plot;
  file: string;
  format: FigureFormat;
}

export default defineTask<{ figures: FigureFile[]; style: FigureStyle }, void>(
  "figure",
  ({ figures, style }, index) => {
    const { plot, file, format } = figures[index];
    return exportFigure(plot, file, format, style);
  },
);
