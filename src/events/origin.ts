import type { EventFile, OpenOptions } from "./formats/format.ts";
import { openEventFile } from "./formats/registry.ts";
import { type Generator, openGenerator } from "./generators/generator.ts";

/** A file or a generator of events, as plain data. */
export type Origin = {
  /** Of the contents, and so of the events. */
  key: string;
  /** For messages. */
  shown: string;
  parts: number;
  partRows?: number[];
  doubt?: string;
} & (({ kind: "file"; path: string } & OpenOptions) | { kind: "generator"; generator: Generator });

export const openOrigin = async (origin: Origin): Promise<EventFile> =>
  origin.kind === "file" ? openEventFile(origin.path, origin) : openGenerator(origin.generator);
