import { type ParseArgsConfig, parseArgs } from "node:util";
import { InputError, messageOf, unknownName } from "../runtime/errors.ts";

type Options = NonNullable<ParseArgsConfig["options"]>;
type Parsed<Known extends Options> = ReturnType<typeof parseArgs<{ options: Known; allowPositionals: true }>>;

/** A subcommand. It gives the exit status. */
export type Command = (args: string[]) => Promise<number>;

/** A subcommand's options, the file that it works on, and its other words. */
export function parseCommand<Known extends Options>(
  args: string[],
  options: Known,
): { values: Parsed<Known>["values"]; file: string; words: string[] } {
  try {
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [file, ...words] = positionals;
    if (file === undefined) throw new Error("Name the file to work on");
    return { values, file, words };
  } catch (error) {
    throw new InputError(`${messageOf(error).split(/\.\s/)[0]}. See mll --help.`);
  }
}

export function choice<Choice extends string>(option: string, given: string, choices: readonly Choice[]): Choice {
  const chosen = choices.find((candidate) => candidate === given.toLowerCase());
  if (!chosen) throw unknownName(`--${option} cannot be "${given}".`, given, choices);
  return chosen;
}

export function wholeNumber(option: string, given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  if (!/^[1-9]\d*$/.test(given)) throw new InputError(`--${option} takes a whole number from 1, not "${given}".`);
  return Number(given);
}

/** Writes lines. Names come from notebooks and files, so characters that would steer the terminal are dropped. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(`${text.replace(/[^\P{Cc}\n\t]/gu, "")}\n`);
}
