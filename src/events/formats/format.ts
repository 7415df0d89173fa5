import { InputError, unknownName } from "../../runtime/errors.ts";
import type { Batch, ColumnInfo } from "../columns.ts";

/** What the user says of a text table. The rest is judged from its first rows. Lines count from 1. */
export interface StatedLayout {
  /** One character, "tab" or "blanks". */
  separator?: string;
  decimal?: "." | ",";
  /** The line of names, or false if there is none. */
  header?: number | false;
  first_row?: number;
  names?: string[];
}

export interface OpenOptions {
  /** The tree, group or array to read, where a file holds several. */
  tree?: string;
  layout?: StatedLayout;
}

/** The cross-section of one file, or why the file does not settle it. */
export type FileCrossSection =
  { kind: "known"; fb: number } | { kind: "ambiguous"; why: string; beforeMergingFb?: number };

/**
 * An open file of events. Opening reads only headers. A damaged file or an unsupported feature throws an
 * InputError with the file, the place and the cause, and never gives fewer rows or wrong values.
 */
export interface EventFile {
  columns: ColumnInfo[];
  /** How many parts the rows are divided into. Threads read parts independently, each opening the file itself. */
  parts: number;
  /** The rows of each part, where the headers tell them. Events are then read straight into their final arrays. */
  partRows?: number[];
  /** The rows of one part, in order and in batches of bounded size. With no names, batches still count rows. */
  read(part: number, names: readonly string[]): AsyncIterable<Batch>;
  /** For a format with its own normalisation, as LHE has. */
  generator?: {
    /** The column of nominal weights. */
    weight: string;
    /** The relative error of the cross-section, where the file states one. */
    statedError?: number;
    /** Given the totals of the nominal weights over the whole file. */
    crossSection(totals: { events: number; sumOfWeights: number }): FileCrossSection;
  };
  /** A sign that the file is not whole, as the rest of a sentence that starts with its name. */
  doubt?: string;
  close(): void;
}

/** The default export of each reader in this folder. */
export interface EventFormat {
  /** The names that `tree` may take, for a format that can hold several tables. */
  trees?(path: string): Promise<string[]>;
  open(path: string, options: OpenOptions): Promise<EventFile>;
}

/** The table that `tree` names, or the only one. `noun` is the format's word for a table. */
export function chooseTable(path: string, names: string[], noun: string, tree: string | undefined): string {
  if (names.length === 0) throw new InputError(`${path} holds no ${noun}. Check that it is the file of events.`);
  if (tree === undefined) {
    if (names.length === 1) return names[0];
    throw unknownName(`${path} holds more than one ${noun}, so say which to read with "tree".`, "", names);
  }
  const chosen = [tree, tree.replace(/^\/|\/$/g, "")].find((name) => names.includes(name));
  if (chosen === undefined) throw unknownName(`${path} has no ${noun} "${tree}".`, tree, names, "tree");
  return chosen;
}
