import type { Random } from "../../runtime/random.ts";
import { permutation } from "../indices.ts";
import { type Draws, type EventPool, emptyDraws } from "./sampling.ts";

/** A batch takes runs of neighbouring events, which are read several times quicker than scattered ones. */
const [LEAST_RUN, MOST_RUNS_A_CLASS] = [16, 8];
/** In a pool too large for the cache, this many batches in a row take neighbouring runs. */
const [LEG, CACHED_EVENTS] = [4, 20_000];
/** Bounds the memory that a pass takes. */
const MOST_DRAWS_A_PASS = 2 ** 20;

/** The part of every batch that one class fills. */
interface Share {
  batch: Draws;
  start: number;
  size: number;
  run: number;
  /** Multiplies the weights. */
  factor: number;
}

function copyRun(from: Draws, first: number, stride: number, { batch, run, factor }: Share, start: number): void {
  for (let at = start, source = first; at < start + run; at++, source += stride) {
    batch.events[at] = from.events[source];
    batch.labels[at] = from.labels[source];
    batch.weights[at] = factor * from.weights[source];
  }
}

/**
 * Refills a share at each step. A pass over the pool is cut into stretches, and a batch takes a run of events from a
 * random place in each, so that it draws on all parts of a class that is joined from several samples, or sorted.
 */
function* refill(pool: EventPool, share: Share, random: Random): Generator<void, never> {
  const { start, size, run } = share;
  const wanted = Math.min(pool.count, MOST_DRAWS_A_PASS);
  // A heavy event's repeats lie side by side, and a run steps over them.
  const stride = Math.max(1, Math.round(Math.min(wanted / pool.period, wanted / size)));
  const legSteps = pool.count > CACHED_EVENTS && stride === 1 ? LEG : 1;
  const legs = Math.ceil(wanted / (size * legSteps * stride)) * stride;
  const steps = legs * legSteps;
  for (;;) {
    const pass = pool.draw(steps * size, random);
    const orders = Array.from({ length: size / run }, () => permutation(legs, random));
    for (let step = 0; step < steps; step++) {
      orders.forEach((order, stretch) => {
        const leg = order[Math.floor(step / legSteps)];
        const phase = leg % stride;
        const runsBefore = stretch * steps + (leg - phase) * legSteps + (step % legSteps);
        copyRun(pass, runsBefore * run + phase, stride, share, start + stretch * run);
      });
      yield;
    }
  }
}

/** Batches without end, each overwriting the last. Each class fills half, however few its events. */
export function* batches(pool: EventPool, size: number, random: Random): Generator<Draws, never> {
  const batch = emptyDraws(pool.features, size);
  const classes = pool.classes.filter(({ count }) => count > 0);
  const run = Math.max(LEAST_RUN, size / 2 / MOST_RUNS_A_CLASS);
  const refills = classes.map((part, at) =>
    refill(part, { batch, start: (at * size) / 2, size: size / 2, run, factor: (2 * part.size) / pool.size }, random),
  );
  for (;;) {
    for (const ofClass of refills) ofClass.next();
    yield batch;
  }
}
