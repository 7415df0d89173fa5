import { sharedArray } from "../../runtime/shared-array.ts";

/** What the threads that train one model have in common. */
export interface Meeting {
  size: number;
  /** How many arrivals there have been. */
  arrivals: Int32Array;
  /** Two halves, used in turn, so that one may be written while a slower thread still reads the other. */
  board: Float32Array;
}

/** `capacity` is the most numbers that will be shared at once. */
export const arrangeMeeting = (size: number, capacity: number): Meeting => ({
  size,
  arrivals: sharedArray(Int32Array, 1),
  board: sharedArray(Float32Array, size > 1 ? 2 * capacity : 0),
});

/** A step takes less time than waking a thread, so a member looks this many times before it sleeps. */
const SPINS = 20_000;

/**
 * One of the threads that train one model. Each keeps the whole model and takes every step, and they split only the
 * passes over events. The parts do not depend on the crew's size, so neither does the result.
 */
export class Crew {
  readonly #meeting: Meeting;
  readonly #rank: number;
  #meetings = 0;

  constructor(meeting: Meeting, rank: number) {
    this.#meeting = meeting;
    this.#rank = rank;
  }

  /** Has `compute` fill this member's parts of `values`, each `partLength` long, and copies in the others'. */
  share(values: Float32Array, partLength: number, compute: (part: number) => void): void {
    const { size, board } = this.#meeting;
    const parts = Math.ceil(values.length / partLength);
    const first = Math.floor((parts * this.#rank) / size);
    const last = Math.floor((parts * (this.#rank + 1)) / size);
    for (let part = first; part < last; part++) compute(part);
    if (size === 1) return;
    const half = board.subarray(((this.#meetings % 2) * board.length) / 2);
    const [start, end] = [first * partLength, Math.min(last * partLength, values.length)];
    half.set(values.subarray(start, end), start);
    this.#meet();
    values.set(half.subarray(0, start));
    values.set(half.subarray(end, values.length), end);
  }

  #meet(): void {
    const { arrivals, size } = this.#meeting;
    const goal = ++this.#meetings * size;
    let seen = Atomics.add(arrivals, 0, 1) + 1;
    if (seen === goal) Atomics.notify(arrivals, 0);
    for (let spins = 0; seen < goal; seen = Atomics.load(arrivals, 0)) {
      if (++spins > SPINS) Atomics.wait(arrivals, 0, seen);
    }
  }
}
