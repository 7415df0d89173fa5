import type { Random } from "../runtime/random.ts";
import { logPoisson } from "./gamma.ts";

const REJECTION_FROM = 10;

/** A Poisson count, at a cost that does not grow with the mean. */
export function poissonVariate(random: Random, mean: number): number {
  if (mean >= REJECTION_FROM) return poissonByRejection(random, mean);
  let count = 0;
  let probability = Math.exp(-mean);
  for (let rest = random.uniform() - probability; rest > 0; rest -= probability) probability *= mean / ++count;
  return count;
}

/** Hörmann's transformed rejection with squeeze, PTRS (1993), in the symbols of that paper. */
function poissonByRejection(random: Random, mean: number): number {
  const b = 0.931 + 2.53 * Math.sqrt(mean);
  const a = -0.059 + 0.02483 * b;
  const squeeze = 0.9277 - 3.6224 / (b - 2);
  for (;;) {
    const u = random.uniform() - 0.5;
    const v = random.uniform();
    const margin = 0.5 - Math.abs(u);
    const count = Math.floor(((2 * a) / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= squeeze) return count;
    if (count < 0 || (margin < 0.013 && v > margin)) continue;
    const hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (Math.log(v * hat) <= logPoisson(count, mean)) return count;
  }
}
