import { exportDocument, exportFigures } from "../../figures/export.ts";
import type { DocumentFormat, FigureFormat } from "../../figures/export-formats.ts";
import { exportFigure } from "../../figures/figure.task.ts";
import { requireNoInput } from "../../notebook/paths.ts";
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

/** Writes from the results that are up to date, and gives the names of the cards that it left out for having none. */
export async function writeExport(session: Session, { source, cells, what, target }: ExportRequest): Promise<string[]> {
  const { cards, files } = await session.status(source);
  await requireNoInput(source, files, [target]);
  const outcomes = cards.flatMap((card) => (card.state === "fresh" ? [card.outcome] : []));
  const isWanted = ({ name, kind }: { name: string; kind: string }): boolean =>
    !("name" in what) || name === what.name || kind === "style";
  const leftOut = cards.filter((card) => isWanted(card) && card.state !== "fresh").map(({ name }) => name);
  const own = outcomes.find(({ name }) => !("name" in what) || name === what.name);
  if (!own)
    throw new InputError("Nothing was exported, as there is no result that is up to date. Run, and export again.");

  if (what.type === "artifact") await session.writeArtifact(source, what.name, what.ending, target);
  else if (what.type === "document") await exportDocument({ path: source.path, cells, outcomes }, target, what.format);
  else if (what.type === "figures") await exportFigures({ source, outcomes }, target, [what.format], session.threads);
  else {
    const plot = own.report.plots.find(({ id }) => id === what.plot);
    if (!plot) throw new InputError(`"${what.name}" no longer has this figure. Choose another.`);
    await exportFigure(plot, target, what.format, { log: what.log });
  }
  return leftOut;
}
