import { sharedArray } from "../../runtime/shared-array.ts";
import { CREW_STATE_LENGTH, Crew } from "../crew.ts";

/** What the threads that train one network have in common. */
export interface Meeting {
  size: number;
  state: Int32Array;
  /** Two halves, used in turn, so that one may be written while a slower thread still reads the other. */
  board: Float32Array;
}

/** `capacity` is the most numbers that will be exchanged at once. */
export const arrangeMeeting = (size: number, capacity: number): Meeting => ({
  size,
  state: sharedArray(Int32Array, CREW_STATE_LENGTH),
  board: sharedArray(Float32Array, size > 1 ? 2 * capacity : 0),
});

/**
 * One thread's link to the others that train its network. Each keeps the whole network and takes every step, and they
 * split only the passes over events. The parts do not depend on the number of threads, so neither does the result.
 */
export class Exchange {
  readonly crew: Crew;
  readonly #board: Float32Array;
  #turn = 0;

  constructor({ state, size, board }: Meeting, rank: number) {
    this.crew = new Crew(state, size, rank);
    this.#board = board;
  }

  /** Has `compute` fill some parts of `values`, each `partLength` long, and copies in the rest from the others. */
  fill(values: Float32Array, partLength: number, compute: (part: number) => void): void {
    const parts = Math.ceil(values.length / partLength);
    if (this.crew.size === 1) {
      for (let part = 0; part < parts; part++) compute(part);
      return;
    }
    this.#turn = 1 - this.#turn;
    const half = this.#board.subarray((this.#turn * this.#board.length) / 2);
    this.crew.share(parts, (part) => {
      compute(part);
      half.set(values.subarray(part * partLength, (part + 1) * partLength), part * partLength);
    });
    values.set(half.subarray(0, values.length));
  }
}
