// A sample's `define` and `cut` as lists of steps, each of which knows where it was written.
import { InputError, type KeyPath } from "../runtime/errors.ts";

export interface WrittenSteps {
  define?: Record<string, string>;
  /** One condition, a list, or named steps. */
  cut?: string | string[] | Record<string, string>;
}

/** Steps that several samples take, under a name of their own. */
export interface SharedSelection extends WrittenSteps {
  name: string;
}

export interface Step {
  /** The name of the column, or of the cut. */
  label: string;
  expression: string;
  path: KeyPath;
  /** The shared selection that `path` lies in, unless it lies in the sample. */
  shared?: string;
}

export const definitionsOf = ({ define = {} }: WrittenSteps, shared?: string): Step[] =>
  Object.entries(define).map(([label, expression]) => ({ label, expression, path: ["define", label], shared }));

export function cutsOf({ cut = [] }: WrittenSteps, shared?: string): Step[] {
  if (typeof cut === "string") return [{ label: cut, expression: cut, path: ["cut"], shared }];
  if (Array.isArray(cut))
    return cut.map((expression, index) => ({ label: expression, expression, path: ["cut", index], shared }));
  return Object.entries(cut).map(([label, expression]) => ({ label, expression, path: ["cut", label], shared }));
}

/** Runs one step of compiling. It may record a fault at the key and give undefined, in place of throwing. */
export type Attempt = <Value>(path: KeyPath, action: () => Value) => Value | undefined;

export const directly: Attempt = (_path, action) => action();

/** A fault in a shared step is shown where that step is written. */
export const attemptStep = <Value>(attempt: Attempt, { path, shared }: Step, action: () => Value): Value | undefined =>
  attempt(shared === undefined ? path : ["selection", shared, ...path], () => {
    try {
      return action();
    } catch (error) {
      if (error instanceof InputError && shared !== undefined) error.details.place = { card: shared, path };
      throw error;
    }
  });
