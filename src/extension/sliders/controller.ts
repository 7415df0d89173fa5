import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import type { LimitResult } from "../../analysis/inference/limit.ts";
import type { CardStatus, Outcome } from "../../notebook/types.ts";
import { messageOf } from "../../runtime/errors.ts";
import { latestOnly } from "../latest.ts";
import type { ExploredCard, SliderAnswer, SliderOrigin, SliderRequest } from "../messages.ts";
import type { Notebooks } from "../notebooks/notebooks.ts";
import type { OpenNotebook } from "../notebooks/open-notebook.ts";
import { isCurrent, takeSnapshot, workspaceEdit } from "../notebooks/snapshot.ts";

/** Longer than the gap between two stops of a drag, or between two repeats of a key. */
const RESTING_MS = 400;

/** The results that follow the sliders when this card is selected: itself, and then a limit on the same likelihood. */
function cardsFollowing(cards: CardStatus[], name: string): Outcome[] {
  const explorable = cards.flatMap((card) => (card.explorable && card.state === "fresh" ? [card] : []));
  const selected = explorable.find((card) => card.name === name);
  if (!selected) return [];
  const limit = explorable.find(({ kind, inputs }) => kind === "limit" && String(inputs) === String(selected.inputs));
  return limit && selected.kind !== "limit" ? [selected.outcome, limit.outcome] : [selected.outcome];
}

export function sliderOrigin(statuses: CardStatus[], selected: string): SliderOrigin | undefined {
  const following = cardsFollowing(statuses, selected);
  const result = following.at(-1)?.result as Partial<LimitResult> | undefined;
  const cards = following.map(({ name, report }) => ({ name, report }));
  const key = following.map((outcome) => outcome.key).join();
  return result && { key, cards, luminosityInvFb: result.luminosityInvFb, level: result.level };
}

type Request = SliderRequest & { notebook: OpenNotebook };

const namesOf = ({ notebook, name }: Request): string[] =>
  cardsFollowing(notebook.cards, name).map((card) => card.name);

/** The sliders' factors are relative to the results that they started from, and mean nothing once those have changed. */
const holds = ({ notebook, name, key }: Request): boolean => sliderOrigin(notebook.cards, name)?.key === key;

function isMoved({ notebook, name, change }: Request): boolean {
  const { luminosityFactor, signalFactor, level } = change;
  const origin = sliderOrigin(notebook.cards, name);
  return luminosityFactor !== 1 || signalFactor !== 1 || level !== origin?.level;
}

/** Answers the side panel's sliders: roughly while they move, as a run would once they rest, and in the cells if asked. */
export class SliderController {
  readonly #notebooks: Notebooks;
  readonly #post: (answer: SliderAnswer) => void;
  /** The sliders' latest position, and the means to drop the work on it. */
  #latest: { request: Request; superseded: AbortController } | undefined;
  #isWriting = false;

  constructor(notebooks: Notebooks, post: (answer: SliderAnswer) => void) {
    this.#notebooks = notebooks;
    this.#post = post;
    notebooks.onDidChangeActive(() => {
      const { request, superseded } = this.#latest ?? {};
      if (request && (request.notebook !== notebooks.active || !holds(request))) superseded?.abort();
    });
  }

  async receive(message: SliderRequest): Promise<void> {
    const request = { ...message, notebook: this.#notebooks.requireActive() };
    if (request.type === "writeSliders") return this.#write(request);
    this.#latest?.superseded.abort();
    const superseded = new AbortController();
    this.#latest = { request, superseded };
    await Promise.all([this.#explore(request), delay(RESTING_MS)]);
    if (!superseded.signal.aborted && isMoved(request)) await this.#refine(request, superseded.signal);
  }

  readonly #explore = latestOnly(async (request: Request) => {
    const { explorer, source } = request.notebook;
    const { change } = request;
    const cards = namesOf(request).map(async (name) => ({
      name,
      report: await explorer.call("explore", { source, name, change }),
    }));
    this.#post({ ...(await answerTo(request, Promise.all(cards))), refined: false });
  });

  /** A run's toys can take long, so they get a process of their own, which the next move of a slider kills. */
  async #refine(request: Request, superseded: AbortSignal): Promise<void> {
    const engine = this.#notebooks.makeEngine();
    superseded.addEventListener("abort", () => engine.stop());
    const { notebook, change } = request;
    const cards = engine.call("refine", { source: notebook.source, names: namesOf(request), change });
    const answer = await answerTo(request, cards);
    engine.stop();
    if (!superseded.aborted) this.#post({ ...answer, refined: true });
  }

  /** A second click finds either the first still at work, or other results than the sliders started from. */
  async #write(request: Request): Promise<void> {
    if (this.#isWriting) return;
    const { notebook, change } = request;
    const names = namesOf(request);
    this.#isWriting = true;
    try {
      const snapshot = takeSnapshot(notebook.document);
      await notebook.refresh();
      if (!holds(request)) return;
      const edits = await this.#notebooks.helper.call("sliderEdits", { source: snapshot.source, names, change });
      if (!isCurrent(snapshot)) throw new Error("The notebook was edited meanwhile, so nothing was written.");
      await vscode.workspace.applyEdit(workspaceEdit(snapshot, edits));
    } finally {
      this.#isWriting = false;
    }
    await notebook.run((card) => names.includes(card.name));
  }
}

async function answerTo(
  { key, change }: Request,
  cards: Promise<ExploredCard[]>,
): Promise<Omit<SliderAnswer, "refined">> {
  const found = await cards.then(
    (each) => ({ cards: each }),
    (error) => ({ cards: [], error: messageOf(error) }),
  );
  return { type: "explored", key, change, ...found };
}
