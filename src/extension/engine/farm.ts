import { describeProgress, isUnderWay, type PointProgress, scanProgress } from "../../batch/progress.ts";
import type { NotebookSource } from "../../notebook/types.ts";

export { cancelScan } from "../../batch/progress.ts";
export { installedSchedulers } from "../../batch/site.ts";
export { submitScan } from "../../batch/submit.ts";

export interface FarmProgress {
  points: PointProgress[];
  summary: string;
  underWay: boolean;
}

export async function farmProgress(source: NotebookSource, name: string): Promise<FarmProgress> {
  const points = await scanProgress(source, name);
  return { points, summary: describeProgress(points), underWay: points.some(isUnderWay) };
}
