// A random part of a very large sample, for work that must hold its events in memory and gains nothing from more. Each
// event that is kept weighs more by the inverse of its chance (Horvitz and Thompson, 1952), so no sum is biased.
import { callFormula, constantFormula, type Formula } from "../events/expressions/formula.ts";
import { LOT } from "../events/select-part.ts";
import { sum } from "../numerics/vectors.ts";
import { keyOf } from "../runtime/hash.ts";
import type { Work } from "../runtime/work.ts";
import type { SampleDefinition } from "./definition.ts";
import { type Thinning, withThinning } from "./selection.ts";
import { MOST_LOADED_EVENTS } from "./selection-reader.ts";
import type { WeighedSelection } from "./sum-of-weights.ts";
import { weigh } from "./weighing.ts";

const call = (name: string, ...args: (Formula | number)[]): Formula =>
  callFormula(
    name,
    args.map((arg) => (typeof arg === "number" ? constantFormula(arg) : arg)),
    "the weight",
  );

/** Half of the room is shared evenly, and half by the size of the weights, so that rare heavy events all stay. */
function thinningOf({ selection, files }: WeighedSelection, most: number): Thinning | undefined {
  const left = files.map(({ steps }) => steps[steps.length - 1]);
  const events = sum(left.map((one) => one.events));
  if (events <= most) return undefined;
  const [share, typical] = [most / events, Math.sqrt(sum(left.map((one) => one.sumOfSquares)) / events)];
  const { weight } = selection;
  const chance =
    weight && typical > 0
      ? call("min", 1, call("+", share / 2, call("*", share / 2 / typical, call("abs", weight))))
      : constantFormula(share);
  return { events: most, cut: call("<", LOT, chance), factor: call("/", 1, chance) };
}

/** The same sample with about `most` events, or fewer, from each of the samples that read its files. */
export async function thinDefinition(whole: SampleDefinition, most: number, work: Work): Promise<SampleDefinition> {
  if (whole.nominal) throw new Error("A shifted or thinned sample cannot be thinned.");
  const thinnings = (await weigh(whole, work)).selections.map((weighed) => thinningOf(weighed, most));
  if (!thinnings.some(Boolean)) return whole;
  const selections = whole.selections.map((selection, member) => withThinning(selection, thinnings[member]));
  return { ...whole, nominal: whole, selections, eventsKey: keyOf(whole.eventsKey, "thinned", most) };
}

/** A sample or its shape. */
export interface Thinnable<Thinned> {
  members(work: Work): Promise<{ count: number }[]>;
  thinned(most: number, work: Work): Promise<Thinned>;
}

/**
 * These samples with about `room` events between them, or themselves if they have no more. The largest processes give
 * up events first, so a small one stays whole.
 */
export async function bounded<Sample extends Thinnable<Sample>>(
  samples: readonly Sample[],
  work: Work,
  room = MOST_LOADED_EVENTS,
): Promise<Sample[]> {
  const counts: number[] = [];
  for (const sample of samples) for (const { count } of await sample.members(work)) counts.push(count);
  let [left, sharers] = [room, counts.length];
  for (const count of counts.sort((first, second) => first - second)) {
    if (count * sharers > left) {
      return Promise.all(samples.map((sample) => sample.thinned(Math.floor(left / sharers), work)));
    }
    left -= count;
    sharers--;
  }
  return [...samples];
}
