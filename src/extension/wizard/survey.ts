import type { ColumnInfo } from "../../events/columns.ts";
import { openEventFile } from "../../events/formats/registry.ts";

export interface FileSurvey {
  columns: ColumnInfo[];
  /** Whether the format brings its own weights and cross-section, as LHE does. */
  selfNormalised: boolean;
}

/** What the wizard needs to know of a file. It reads only headers. */
export async function surveyFile(path: string, tree: string | undefined): Promise<FileSurvey> {
  const file = await openEventFile(path, { tree });
  file.close();
  return { columns: file.columns, selfNormalised: file.generator !== undefined };
}
