import type { Plot } from "../../cards/plot.ts";
import type { CardStatus, NotebookStatus, Outcome, Problem, RunEvent } from "../../notebook/types.ts";
import { keyOf } from "../../runtime/hash.ts";
import type { Progress } from "../../runtime/work.ts";
import type { CardView, ResultView } from "../messages.ts";

/** A card that is being computed. */
interface Running {
  progress: Progress;
  /** When the stage was first heard of, in milliseconds, and how much of it was done by then. */
  since: { time: number; fraction: number };
  preview?: Plot[];
}

/** An estimate from less than this much work would swing wildly. */
const BEFORE_ESTIMATING = { seconds: 1, fraction: 0.02 };

function describeDuration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function describeProgress({ progress: { stage, fraction }, since }: Running, now: number): string {
  if (fraction === undefined) return `${stage}…`;
  const [seconds, done] = [(now - since.time) / 1000, fraction - since.fraction];
  const known = seconds >= BEFORE_ESTIMATING.seconds && done >= BEFORE_ESTIMATING.fraction;
  const left = known ? `, about ${describeDuration((seconds * (1 - fraction)) / done)} left` : "";
  return `${stage}: ${Math.floor(100 * fraction)}%${left}`;
}

const resultView = ({ key, report, result, provenance }: Outcome): ResultView => ({
  key: keyOf(key, report, provenance),
  report,
  warnings: result.warnings,
  provenance,
});

const isAmong = (problems: Problem[], { message, span }: Problem): boolean =>
  problems.some(
    (other) => other.message === message && other.span.cell === span.cell && other.span.start === span.start,
  );

/** What to show for each card of a notebook: its stored status, overlaid with the events of a run. */
export class Board {
  #status: NotebookStatus = { cards: [], problems: [], parameters: {}, files: [], stamps: [] };
  /** What stopped the last run. Only running reveals some faults, such as a NaN weight. */
  #failures: Problem[] = [];
  readonly #running = new Map<string, Running>();
  /** Kept so that an output does not collapse while its card is half typed. */
  readonly #lastResults = new Map<string, ResultView>();

  get status(): NotebookStatus {
    return this.#status;
  }

  get problems(): Problem[] {
    const all = [...this.#status.problems, ...this.#failures];
    return all.filter((problem, index) => !isAmong(all.slice(0, index), problem));
  }

  get isRunning(): boolean {
    return this.#running.size > 0;
  }

  setStatus(status: NotebookStatus): void {
    const mended = this.#status.problems.filter((old) => !isAmong(status.problems, old));
    this.#failures = this.#failures.filter((failure) => !isAmong(mended, failure));
    this.#status = status;
    for (const card of status.cards) {
      if ("outcome" in card) this.#lastResults.set(card.name, resultView(card.outcome));
      else if (card.state === "new") this.#lastResults.delete(card.name);
    }
  }

  setFailures(problems: Problem[]): void {
    this.#failures = problems;
  }

  /** Takes in an event. Its outcome counts as fresh only if the notebook is `unchanged` since the run began. */
  apply(event: RunEvent, unchanged: boolean, now = Date.now()): void {
    const { name } = event;
    const running = this.#running.get(name);
    if (event.type === "started" || event.type === "progress") {
      const progress = event.type === "progress" ? event.progress : { stage: "Starting" };
      const continues = running?.progress.stage === progress.stage;
      const since = continues ? running.since : { time: now, fraction: progress.fraction ?? 0 };
      this.#running.set(name, { preview: running?.preview, progress, since });
    } else if (event.type === "preview") {
      if (running) running.preview = event.plots;
    } else {
      this.#running.delete(name);
      if (!unchanged) return;
      if (event.type === "failed") this.#failures = [...this.#failures, ...event.problems];
      else this.#markFresh(event.outcome);
    }
  }

  endRun(): void {
    this.#running.clear();
  }

  view(card: CardStatus, now = Date.now()): CardView {
    const base = { name: card.name, kind: card.kind, result: this.#lastResults.get(card.name) };
    const running = this.#running.get(card.name);
    if (running) {
      const { progress, preview } = running;
      return { ...base, state: "running", note: describeProgress(running, now), progress, preview };
    }
    if (card.state === "fresh") return { ...base, state: "fresh", note: card.outcome.report.headline };
    const messages = this.#failures.filter((problem) => problem.card === card.name).map(({ message }) => message);
    if (messages.length > 0) return { ...base, state: "failed", note: [...new Set(messages)].join(" ") };
    return { ...base, state: card.state, note: card.state === "new" ? "" : card.reason };
  }

  /** The outputs of a cell, given those that it has. A card that was never run has none. */
  viewsOfCell(cell: number, shown: CardView[]): CardView[] {
    const { cards, problems } = this.#status;
    const isNamed = (name: string | undefined): boolean => cards.some((card) => card.name === name);
    const views = cards.filter(({ span }) => span.cell === cell).map((card) => this.view(card));
    const visible = views.filter(({ state, result }) => result || state === "running" || state === "failed");
    // A slip in the YAML can hide a card altogether, and its output should outlast the slip.
    const slip = problems.find(({ span }) => span.cell === cell);
    const hidden = shown
      .filter(({ name, result }) => slip && result && !isNamed(name))
      .map((view): CardView => ({ ...view, state: "invalid", note: slip?.message ?? "" }));
    const nameless = this.#failures
      .filter(({ span, card }) => span.cell === cell && !isNamed(card))
      .map(({ message }): CardView => ({ name: "", kind: "", state: "failed", note: message }));
    return [...visible, ...hidden, ...nameless];
  }

  #markFresh(outcome: Outcome): void {
    const cards = this.#status.cards.map(
      (card): CardStatus => (card.name === outcome.name ? { ...card, state: "fresh", outcome } : card),
    );
    this.setStatus({ ...this.#status, cards });
  }
}
