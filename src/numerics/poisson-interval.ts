import { logGammaTail } from "./gamma.ts";
import { normalTail } from "./normal.ts";
import { findPositiveRoot } from "./roots.ts";

/** Beyond this count, the interval is n ± √n to better than a line's width. */
const MANY_EVENTS = 10_000;

/** The Poisson mean at which fewer than `count` events have this probability. */
const bound = (count: number, probability: number): number =>
  count > 0 ? (findPositiveRoot((mean) => Math.log(probability) - logGammaTail(count, mean), count) ?? 0) : 0;

/** The central 68% interval of a Poisson mean (Garwood, 1936), for an error bar. */
export function poissonInterval(count: number): [low: number, high: number] {
  if (count >= MANY_EVENTS) return [count - Math.sqrt(count), count + Math.sqrt(count)];
  const tail = normalTail(1);
  return [bound(count, 1 - tail), bound(count + 1, tail)];
}
