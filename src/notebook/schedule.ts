// Runs cards that do not depend on each other at the same time, so that one card's work on the main thread overlaps
// another's on the workers. Listeners hear of them one after another, as if they had run in order.
import { ALLOWANCE } from "../runtime/address-space.ts";
import type { Sample } from "../samples/sample.ts";
import { type ReadyCard, withInputs } from "./planned.ts";
import type { Outcome, RunEvent } from "./types.ts";

type Listener = (event: RunEvent) => void;

export interface Schedule {
  threads: number;
  /** For the cards that run at one time. */
  memoryBytes?: number;
  /** Of the cards that have finished, which `runCard` adds to. */
  outcomes: ReadonlyMap<string, Outcome>;
  listener: Listener;
  /** Gives false if the card failed while it was not `mayFail`, and has kept that to itself. */
  runCard(card: ReadyCard, tell: Listener, mayFail: () => boolean): Promise<boolean>;
}

/** Generous figures for an analysis in ten features. */
const BYTES = { ofCard: 64e6, ofEvent: 200, ofSummingCard: 8e6 };

/** What a card may need, by the events of its samples. A scan spreads its own points over the threads, and runs alone. */
function bytesFor(card: ReadyCard, outcomes: Schedule["outcomes"]): number {
  if (card.points.length > 0) return Number.POSITIVE_INFINITY;
  if (card.kind.sumsInBlocks) return BYTES.ofSummingCard;
  const own = card.kind.kind === "sample" ? (card.plan.product as Sample).definition.selections : [];
  const ownRows = own.reduce((rows, { dataset }) => rows + dataset.rows, 0);
  const counts = withInputs(card.inputs).map(
    ({ name }) => (outcomes.get(name)?.result as { events?: unknown })?.events,
  );
  const events = counts.reduce((total: number, count) => total + (typeof count === "number" ? count : 0), ownRows);
  return BYTES.ofCard + BYTES.ofEvent * events;
}

interface Entry {
  card: ReadyCard;
  state: "waiting" | "running" | "done";
  bytes: number;
  /** Whether another card ran at the same time as this one. */
  hadCompany: boolean;
  /** A card that fails in company is tried again alone, so that a fault is the card's own and always reads the same. */
  needsSolitude: boolean;
  hasStarted: boolean;
  /** What has happened while an earlier card had the listener. Only the latest of each type matters. */
  untold: Map<RunEvent["type"], RunEvent>;
}

/** Runs these cards, which are listed after their inputs. One whose input has no outcome is passed over. */
export async function runTogether(cards: ReadyCard[], schedule: Schedule): Promise<void> {
  const { threads, outcomes, listener, runCard, memoryBytes = ALLOWANCE.memoryBytes / 4 } = schedule;
  const entries = cards.map(
    (card): Entry => ({
      ...{ card, state: "waiting", bytes: 0, untold: new Map() },
      ...{ hadCompany: false, needsSolitude: false, hasStarted: false },
    }),
  );
  const byName = new Map(entries.map((entry) => [entry.card.name, entry]));
  const running = new Map<Entry, Promise<void>>();
  let first = 0;

  const tellInOrder = (): void => {
    for (; first < entries.length; first++) {
      const { untold, state } = entries[first];
      for (const [type, event] of untold) {
        untold.delete(type);
        listener(event);
      }
      if (state !== "done") return;
    }
  };

  const fits = ({ card, bytes }: Entry): boolean => {
    const others = [...running.keys()];
    if (others.length === 0) return true;
    const busy = others.filter((other) => !other.card.kind.sumsInBlocks).length;
    if (busy >= threads && (threads === 1 || !card.kind.sumsInBlocks)) return false;
    return others.reduce((total, other) => total + other.bytes, bytes) <= memoryBytes;
  };

  const start = (entry: Entry): void => {
    const tell: Listener = (event) => {
      if (event.type === "started" && entry.hasStarted) return;
      entry.hasStarted = true;
      if (event.type === "finished" || event.type === "failed") {
        for (const type of ["progress", "preview"] as const) entry.untold.delete(type);
      }
      entry.untold.set(event.type, event);
      tellInOrder();
    };
    entry.state = "running";
    entry.hadCompany = running.size > 0;
    for (const other of running.keys()) other.hadCompany = true;
    const ending = runCard(entry.card, tell, () => !entry.hadCompany).then((isDone) => {
      running.delete(entry);
      entry.state = isDone ? "done" : "waiting";
      entry.needsSolitude = !isDone;
    });
    running.set(entry, ending);
  };

  while (first < entries.length) {
    for (const entry of entries.slice(first)) {
      const { card, state } = entry;
      if (state !== "waiting" || card.inputs.some(({ name }) => (byName.get(name)?.state ?? "done") !== "done"))
        continue;
      if (!card.inputs.every(({ name }) => outcomes.has(name))) {
        entry.state = "done";
        continue;
      }
      entry.bytes = entry.needsSolitude ? Number.POSITIVE_INFINITY : bytesFor(card, outcomes);
      // A card that must run alone is not overtaken while it waits.
      if (fits(entry)) start(entry);
      else if (entry.bytes > memoryBytes) break;
    }
    if (running.size > 0) await Promise.race(running.values());
    tellInOrder();
  }
}
