import type { CardResult, ParameterValues } from "../cards/card.ts";
import type { Plot } from "../cards/plot.ts";
import type { Report } from "../cards/report.ts";
import type { Progress } from "../runtime/work.ts";

/** What the runner needs of a notebook, whether it comes from a file or from an editor with unsaved changes. */
export interface NotebookSource {
  /** Absolute. Data paths are relative to its folder, and results are stored beside it. */
  path: string;
  /** The YAML between the front matter's dashes, or "". */
  frontMatter: string;
  /** The text of each code cell. */
  cells: string[];
  /** Values that take the place of the notebook's parameters. */
  overrides?: ParameterValues;
  /** Whether code from the notebook's folder may be loaded. */
  trusted?: boolean;
}

export const FRONT_MATTER = -1;

/** Offsets into the text of a code cell, counted among code cells only, or into the `FRONT_MATTER`. */
export interface Span {
  cell: number;
  start: number;
  end: number;
}

/** Replaces a stretch of one text. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

export interface Problem {
  span: Span;
  /** What is wrong and what to do. */
  message: string;
  card?: string;
  /** What the editor offers as a quick fix. Its edits are in the span's cell. */
  fix?: { title: string; edits: TextEdit[] };
}

export interface Provenance {
  version: string;
  seed: number;
  /** The card as it ran, with parameters and defaults filled in. */
  settings: unknown;
  parameters: ParameterValues;
  /** The data files behind the result, through all its inputs. */
  files: { path: string; hash: string }[];
  /** ISO 8601. */
  finished: string;
  seconds: number;
}

/** A finished card. */
export interface Outcome {
  name: string;
  kind: string;
  key: string;
  result: CardResult;
  report: Report;
  provenance: Provenance;
}

export type CardState =
  | { state: "fresh"; outcome: Outcome }
  /** `outcome` is the last result, to be shown as outdated and never used. */
  | { state: "stale"; outcome: Outcome; reason: string }
  | { state: "new" }
  /** It or one of its inputs has a problem. */
  | { state: "invalid"; reason: string };

export type CardStatus = CardState & {
  name: string;
  kind: string;
  /** Of everything that the card is computed from, its data included. An invalid card has none. */
  key?: string;
  /** Of the card's name. */
  span: Span;
  /** The cards that it names. */
  inputs: string[];
  explorable: boolean;
  /** Titles by the ending of the file's name. */
  artifacts: Record<string, string>;
};

export interface NotebookStatus {
  cards: CardStatus[];
  problems: Problem[];
  parameters: ParameterValues;
  /** The absolute paths of the data files in use. */
  files: string[];
  /** A stamp for each path or glob in use, matched or not, by which a watcher can tell that the data have changed. */
  stamps: [pattern: string, stamp: string][];
}

export type RunEvent =
  | { type: "started"; name: string }
  | { type: "progress"; name: string; progress: Progress }
  | { type: "preview"; name: string; plots: Plot[] }
  | { type: "finished"; name: string; outcome: Outcome; reused: boolean }
  | { type: "failed"; name: string; problems: Problem[] };

export interface RunSummary {
  /** The cards asked for and those they depend on, each after its inputs. */
  outcomes: Outcome[];
  problems: Problem[];
  /** Troubles that changed no number, such as a result that could not be stored. */
  notices: string[];
}
