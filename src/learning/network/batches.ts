import type { Random } from "../../runtime/random.ts";
import { permutation } from "../indices.ts";
import { type Draws, emptyDraws, type Pool } from "./sampling.ts";

/** The neighbouring events that a batch takes together. */
const RUN = 16;
/** In a pool too large for the cache, this many batches in a row take neighbouring runs. */
const [LEG, CACHED_EVENTS] = [8, 20_000];
/** Bounds the memory that a pass takes. */
const MOST_DRAWS_A_PASS = 2 ** 21;

function copyRun(from: Draws, first: number, stride: number, into: Draws, start: number): void {
  for (let at = start, source = first; at < start + RUN; at++, source += stride) {
    into.events[at] = from.events[source];
    into.labels[at] = from.labels[source];
    into.weights[at] = from.weights[source];
  }
}

/**
 * Batches without end, each overwriting the last. A pass over the pool is cut into stretches, and a batch takes a run
 * of events from a random place in each. So it holds the classes and samples in their right shares, even from sorted
 * files, and memory is read in runs, which is several times quicker than at random.
 */
export function* batches(pool: Pool, size: number, random: Random): Generator<Draws, never> {
  const wanted = Math.min(pool.count, MOST_DRAWS_A_PASS);
  // A heavy event's repeats lie side by side, and a run steps over them.
  const stride = Math.max(1, Math.round(Math.min(wanted / pool.period, wanted / size)));
  const legSteps = pool.count > CACHED_EVENTS && stride * LEG * size < wanted ? LEG : 1;
  const legs = Math.ceil(wanted / (size * legSteps * stride)) * stride;
  const steps = legs * legSteps;
  for (;;) {
    const pass = pool.draw(steps * size, random);
    const batch = emptyDraws(pass.features, size);
    const orders = Array.from({ length: size / RUN }, () => permutation(legs, random));
    for (let step = 0; step < steps; step++) {
      orders.forEach((order, stretch) => {
        const leg = order[Math.floor(step / legSteps)];
        const phase = leg % stride;
        const runsBefore = stretch * steps + (leg - phase) * legSteps + (step % legSteps) * stride;
        copyRun(pass, runsBefore * RUN + phase, stride, batch, stretch * RUN);
      });
      yield batch;
    }
  }
}
