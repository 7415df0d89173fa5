import type { CardStatus, NotebookStatus, Problem, Span } from "../../notebook/types.ts";

/** A fault that only running reveals, such as a NaN weight. */
interface Failure {
  /** That of the card that was running. The failure stands for as long as the card and its data stay the same. */
  key: string | undefined;
  problems: Problem[];
}

const isSame = (a: Problem, b: Problem): boolean => a.message === b.message && a.card === b.card;
const isAtSamePlace = ({ span: a }: Problem, { span: b }: Problem): boolean => a.cell === b.cell && a.start === b.start;

const named = (cards: CardStatus[], name: string | undefined): CardStatus | undefined =>
  cards.find((card) => card.name === name);

/** Problems keep their place within their cards, while the text around those changes. */
function moved(problems: Problem[], before: CardStatus[], after: CardStatus[]): Problem[] {
  return problems.flatMap((problem) => {
    const [from, to] = [before, after].map((cards) => named(cards, problem.card)?.span);
    if (!from || !to) return [];
    const shift = to.start - from.start;
    const span: Span = { cell: to.cell, start: problem.span.start + shift, end: problem.span.end + shift };
    return [{ ...problem, span }];
  });
}

/** Why runs fell short: the cards that failed, and those that a problem kept from running. Each lasts until mended. */
export class Setbacks {
  #status: Pick<NotebookStatus, "cards" | "problems"> = { cards: [], problems: [] };
  readonly #failures = new Map<string, Failure>();
  /** The cards that were wanted, each with the problems that were in its way. */
  readonly #blocked = new Map<string, Problem[]>();
  /** Every problem that a run met. */
  #met: Problem[] = [];

  /** Those of the text and those of runs, each once. */
  get problems(): Problem[] {
    const all = [...this.#status.problems, ...[...this.#failures.values()].flatMap(({ problems }) => problems)];
    return all.filter(
      (problem, index) => index === all.findIndex((other) => isSame(problem, other) && isAtSamePlace(problem, other)),
    );
  }

  /** The problems that a run has met, where they stand now. */
  get met(): Problem[] {
    return this.problems.filter((problem) => this.#met.some((other) => isSame(problem, other)));
  }

  failureOf(name: string): Problem[] {
    return this.#failures.get(name)?.problems ?? [];
  }

  blockersOf(name: string): Problem[] {
    return this.#blocked.get(name) ?? [];
  }

  follow(status: NotebookStatus): void {
    for (const failure of this.#failures.values()) {
      failure.problems = moved(failure.problems, this.#status.cards, status.cards);
    }
    this.#status = status;
    this.#dropMended();
  }

  /** These cards are about to get another try. */
  retry(names: string[]): void {
    for (const name of names) for (const record of [this.#failures, this.#blocked]) record.delete(name);
    this.#dropMended();
  }

  /** `cards` are as they were when the run began. */
  fail(name: string, problems: Problem[], cards: CardStatus[]): void {
    this.#failures.set(name, { key: named(cards, name)?.key, problems: moved(problems, cards, this.#status.cards) });
    this.#dropMended();
  }

  block(names: string[], problems: Problem[]): void {
    for (const name of names) this.#blocked.set(name, problems);
    this.meet(problems);
  }

  meet(problems: Problem[]): void {
    this.#met = [...this.met, ...problems];
    this.#dropMended();
  }

  #dropMended(): void {
    const { cards } = this.#status;
    for (const [name, { key }] of this.#failures) {
      const card = named(cards, name);
      // The problems of an invalid card are in the status itself.
      if (!card?.key || card.key !== key || card.state === "fresh") this.#failures.delete(name);
    }
    const { problems } = this;
    const standing = (old: Problem[]): Problem[] =>
      problems.filter((problem) => old.some((each) => isSame(each, problem)));
    this.#met = standing(this.#met);
    for (const [name, blockers] of this.#blocked) {
      const left = standing(blockers);
      if (left.length > 0 && named(cards, name)?.state !== "fresh") this.#blocked.set(name, left);
      else this.#blocked.delete(name);
    }
  }
}
