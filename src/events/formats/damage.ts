import { InputError } from "../../runtime/errors.ts";

/** Bytes that break their format's rules. Parsers give the cause, and `reading` adds the file and the place. */
export class Damage extends Error {}

/** A valid file that uses a feature we do not read. The message names the feature and the remedy. */
export class Unsupported extends Error {}

export const damagedFile = (path: string, place: string, cause: string): InputError =>
  new InputError(`${path} is damaged or cut short at ${place}: ${cause}. Copy or write the file again.`);

/** Runs a step of reading, and tells the user of any fault in the file with its place. */
export async function reading<Result>(
  path: string,
  place: string,
  step: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof Damage) throw damagedFile(path, place, error.message);
    if (error instanceof Unsupported) throw new InputError(`${path} cannot be read at ${place}: ${error.message}`);
    throw error;
  }
}
