import { loadBuilt } from "./assets.ts";

/**
 * A function that can run on another thread. It is the default export of a file `NAME.task.ts`, which the build
 * makes an entry point. Inputs, outputs and notes are cloned between threads, so bulk data goes in shared arrays.
 */
export interface Task<Input, Output, Note = never> {
  name: string;
  run(input: Input, index: number, send: (note: Note) => void): Output | Promise<Output>;
}

/** `name` is the NAME of the task's file, and is unique in the project. */
export const defineTask = <Input, Output, Note = never>(
  name: string,
  run: Task<Input, Output, Note>["run"],
): Task<Input, Output, Note> => ({ name, run });

/** A thread makes this once, and uses it for all its indices of a job. */
export function oncePerJob<Input extends object, Made>(make: (input: Input) => Made): (input: Input) => Made {
  const made = new WeakMap<Input, Made>();
  return (input) => {
    if (!made.has(input)) made.set(input, make(input));
    return made.get(input) as Made;
  };
}

/** A task from the build, by its name. */
export const loadTask = async <Input, Output, Note = never>(name: string): Promise<Task<Input, Output, Note>> =>
  (await loadBuilt(`./${name}.task.js`)).default;

export interface Listeners<Output, Note> {
  onResult?(output: Output, index: number): void;
  onNote?(note: Note, index: number): void;
}

/** One call of `map` or `team`, as a worker receives it. */
export interface Job {
  id: number;
  task: string;
  input: unknown;
  /** The indices to run are those below `count` that this shared counter hands out. */
  next: Int32Array;
  count: number;
}

export type WorkerMessage = { job: number; index: number } & (
  | { kind: "result"; output: unknown }
  | { kind: "note"; note: unknown }
  | { kind: "failure"; name: string; message: string; stack?: string; details?: object }
);

/** The indices of a job that fall to the calling thread. */
export function* claim({ next, count }: Pick<Job, "next" | "count">): Generator<number> {
  for (let index = Atomics.add(next, 0, 1); index < count; index = Atomics.add(next, 0, 1)) yield index;
}

/** A listener for values that arrive in any order, one for each index, which hands them to `act` in order. */
export function inOrderOfIndex<Value>(
  act: (value: Value, index: number) => void,
): (value: Value, index: number) => void {
  const early = new Map<number, Value>();
  let next = 0;
  return (value, index) => {
    early.set(index, value);
    for (; early.has(next); early.delete(next++)) act(early.get(next) as Value, next);
  };
}
