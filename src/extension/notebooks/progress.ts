import type { Plot } from "../../cards/plot.ts";
import { formatDuration } from "../../cards/report.ts";
import type { Progress } from "../../runtime/work.ts";

/** An estimate from less than this much work would swing wildly. */
const BEFORE_ESTIMATING = { seconds: 1, fraction: 0.02 };

/** How far a card that is being computed has got. Times are in milliseconds. */
export class CardProgress {
  progress: Progress = { stage: "Starting" };
  preview: Plot[] | undefined;
  /** When the stage was first heard of, and how much of it was done by then. */
  #since = { time: 0, fraction: 0 };

  advance(progress: Progress, now: number): void {
    if (progress.stage !== this.progress.stage) this.#since = { time: now, fraction: progress.fraction ?? 0 };
    this.progress = progress;
  }

  describe(now: number): string {
    const { stage, fraction } = this.progress;
    if (fraction === undefined) return `${stage}…`;
    const [seconds, done] = [(now - this.#since.time) / 1000, fraction - this.#since.fraction];
    const known = seconds >= BEFORE_ESTIMATING.seconds && done >= BEFORE_ESTIMATING.fraction;
    const left = known ? `, about ${formatDuration((seconds * (1 - fraction)) / done)} left` : "";
    return `${stage}: ${Math.floor(100 * fraction)}%${left}`;
  }
}
