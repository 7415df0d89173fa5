import type { Random } from "../../runtime/random.ts";
import { type Draws, emptyDraws, type Pool } from "./sampling.ts";

const STRETCHES = 16;
/** Bounds the memory that a pass takes. */
const MOST_DRAWS_A_PASS = 2 ** 21;

function permutation(count: number, random: Random): Uint32Array {
  const order = new Uint32Array(count);
  for (let placed = 1; placed < count; placed++) {
    const at = Math.floor(random.uniform() * (placed + 1));
    order[placed] = order[at];
    order[at] = placed;
  }
  return order;
}

function copyRun(from: Draws, first: number, stride: number, into: Draws, start: number, count: number): void {
  for (let at = start, source = first; at < start + count; at++, source += stride) {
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
  const run = size / STRETCHES;
  const wanted = Math.min(pool.count, MOST_DRAWS_A_PASS);
  // A heavy event's repeats lie side by side, and a run steps over them.
  const stride = Math.max(1, Math.round(Math.min(wanted / pool.period, wanted / size)));
  const steps = Math.ceil(wanted / size / stride) * stride;
  for (;;) {
    const pass = pool.draw(steps * size, random);
    const batch = emptyDraws(pass.features, size);
    const orders = Array.from({ length: STRETCHES }, () => permutation(steps, random));
    for (let step = 0; step < steps; step++) {
      for (let stretch = 0; stretch < STRETCHES; stretch++) {
        const place = orders[stretch][step];
        const phase = place % stride;
        copyRun(pass, (stretch * steps + place - phase) * run + phase, stride, batch, stretch * run, run);
      }
      yield batch;
    }
  }
}
