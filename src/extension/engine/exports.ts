import { exportDocument, exportFigures } from "../../figures/export.ts";
import type { DocumentFormat, FigureFormat } from "../../figures/export-formats.ts";
import { exportFigure } from "../../figures/figure.task.ts";
import type { Session } from "../../notebook/session.ts";
import type { Cell } from "../../notebook/text.ts";
import type { NotebookSource } from "../../notebook/types.ts";
import { InputError } from "../../runtime/errors.ts";

export type Exportable =
  | { type: "figure"; name: string; plot: string; format: FigureFormat; log?: boolean }
  | { type: "figures"; format: FigureFormat }
  | { type: "document"; format: DocumentFormat }
  | { type: "artifact"; name: string; ending: string };

export interface ExportRequest {
  source: NotebookSource;
  cells: Cell[];
  what: Exportable;
  /** A file, or the folder for all figures. */
  target: string;
}

/** Writes from the outcomes of a run, so never from a stale result. The run costs nothing if all is up to date. */
export async function writeExport(session: Session, { source, cells, what, target }: ExportRequest): Promise<void> {
  if (what.type === "artifact") return session.writeArtifact(source, what.name, what.ending, target);
  const { outcomes, problems } = await session.run(source, what.type === "figure" ? [what.name] : undefined);
  if (problems.length > 0) throw new InputError(`Nothing was exported. ${problems[0].message}`);
  if (what.type === "document") return exportDocument({ path: source.path, cells, outcomes }, target, what.format);
  if (what.type === "figures") return void (await exportFigures(outcomes, target, [what.format], session.threads));
  const plot = outcomes.find(({ name }) => name === what.name)?.report.plots.find(({ id }) => id === what.plot);
  if (!plot) throw new InputError(`"${what.name}" no longer has this figure. Choose another.`);
  return exportFigure(plot, target, what.format, { log: what.log });
}
