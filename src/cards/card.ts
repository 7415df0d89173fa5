import type * as z from "zod";
import type { KeyPath } from "../runtime/errors.ts";
import type { Work } from "../runtime/work.ts";
import type { Plot } from "./plot.ts";
import type { Report } from "./report.ts";

/** Plain data with bins and curves, never events. It is what `mll run --json` prints. */
export interface CardResult {
  warnings: string[];
}

/**
 * A kind of card. Every kind is loaded at start-up, so it reaches file readers, writers and other heavy code by
 * `await import(…)` where it runs.
 */
export interface CardKind<Settings = unknown, Result extends CardResult = CardResult, Product = unknown> {
  kind: string;
  /** One sentence, for hover and the reference. */
  summary: string;
  /** A typical card as YAML, for hover and the reference. */
  example: string;
  /** A strict object of all keys but the first, each with a description. */
  schema: z.ZodType<Settings>;
  /**
   * `input` cards are quick and run before all others, so that the faults in a notebook's data are found together.
   * `training` cards store something costly, so a scan computes each distinct one once, ahead of its points.
   */
  stage?: "input" | "training";
  /** Whether it only sums over events in blocks. Any number of such cards run together, and share their reading. */
  sumsInBlocks?: boolean;
  /** Checks the card against its inputs. It runs on every keystroke and rerun, so it reads no events. */
  plan(settings: Settings, context: PlanContext): Promise<Plan<Result, Product>>;
  report(result: Result): Report;
  /** Whether a part of the work failed, so that the next run tries again and does not reuse this result. */
  isPartial?(result: Result): boolean;
}

export interface Plan<Result extends CardResult = CardResult, Product = unknown> {
  /** What other cards get from `context.input`: lazy, and computed through steps (runtime/step.ts). */
  product: Product;
  /** The runner stores the result, and calls this only when it has none. */
  run(run: RunContext): Promise<Result>;
  /**
   * All that the result depends on besides its own settings and the seed, where that is less than everything the
   * plan asked its context for. A classifier names its samples' shapes here, and so outlives a change of yield.
   * It is keyed as a step's arguments are.
   */
  dependsOn?: unknown;
  /** For a `training` card whose costly part also serves where its result differs: the key of that part. */
  trainingKey?: string;
  /** The result under other conditions, quick enough to follow a slider. */
  explore?(change: Exploration, run: RunContext): Promise<Result>;
  /** What an unfinished run has stored, for a card that works in parts. */
  partial?(): Promise<PartialResult | undefined>;
  /** Files that the user can export besides figures, such as a model or a workspace, by the ending of their name. */
  artifacts?: Record<string, Artifact>;
}

export interface PartialResult {
  /** How much is done: "3 of 10 points". */
  extent: string;
  plots: Plot[];
}

export interface Exploration {
  luminosityFactor: number;
  signalFactor: number;
  level?: number;
  /** With a run's toys and error budget, and not only what keeps up with a slider. */
  allToys?: boolean;
}

export interface Artifact {
  title: string;
  write(path: string, run: RunContext): Promise<void>;
}

export interface DataFile {
  /** Absolute. */
  path: string;
  /** Relative to the notebook, for messages and results. */
  shown: string;
  /** Of the contents. */
  hash: string;
}

export interface Luminosity {
  /** Absent where the notebook states none. */
  invFb?: number;
  /** Over the luminosity written in the notebook. Yields and plain weights are multiplied by it. */
  scale: number;
}

/** Whatever a plan asks of its context becomes part of the card's key. */
export interface PlanContext {
  name: string;
  seed: number;
  /** Whether code from the notebook's folder, such as tfjs-node, may be loaded. */
  trusted: boolean;
  /** The notebook's folder. */
  folder: string;
  /** The product of a card that the schema marks as a `reference`, which has been checked to exist and be of its kind. */
  input<Product>(name: string): Product;
  /** The key of this card's settings and all its inputs. It is known once the card is planned. */
  ownKey(): string;
  luminosity(): Luminosity;
  /** Whether the other cards use this sample as `observed` data, and as nothing else. */
  isObserved(): boolean;
  /** What follows each use of a parameter in the notebook, such as the unit in `$xsec fb`. It is only for checks. */
  textsAfter(parameter: string): string[];
  /** The files that a path or glob matches, in order. It is an error to match none. */
  files(pattern: string): Promise<DataFile[]>;
  /** For steps that remember something small about a file, such as its columns, so that a rerun need not open it. */
  cache: Work["cache"];
  /** The same for steps that read only these few of the card's files. */
  workOn(files: DataFile[]): Pick<Work, "seed" | "cache" | "threads">;
  /** Runs `action`, now or while the card runs, and places an InputError from it at this key of the card. */
  at<Value>(path: KeyPath, action: () => Value | Promise<Value>): Promise<Value>;
  /** Records a problem at a key and carries on, so that all are found at once. The card will not run. */
  problem(path: KeyPath, problem: string | Error): void;
  /** Runs a check, and records its InputError as `problem` does. It gives undefined if the check failed. */
  check<Value>(path: KeyPath, action: () => Value | Promise<Value>): Promise<Value | undefined>;
  /** The same notebook with other values of its parameters. */
  scanner: Scanner;
}

export interface RunContext extends Work {
  /** Shows plots of unfinished work. `draw` is called only if someone is watching, a few times a second at most. */
  preview(draw: () => Plot[]): void;
}

export type ParameterValue = string | number | boolean | object;
export type ParameterValues = Record<string, ParameterValue>;

/** One set of parameter values, and the cards wanted at it. */
export interface PointRequest {
  parameters: ParameterValues;
  names: string[];
}

export type PointOutcome = { results: Record<string, CardResult> } | { error: string };

/** The card that is being planned, as it reads at other values of the parameters. */
export interface Variant<Settings> {
  settings: Settings;
  input: PlanContext["input"];
}

export interface Scanner {
  /** The values in force. */
  parameters: ParameterValues;
  /** Throws an InputError unless the notebook has this parameter. */
  requireParameter(name: string): void;
  /** A parameter's value, for a card that depends on it without naming it. The card puts it in its `dependsOn`. */
  parameter(name: string): ParameterValue;
  /**
   * This card at each point, or an InputError that names a point at fault. The card puts what it uses of them in its
   * `dependsOn`. It is the same array whenever the points and the other parameters are the same.
   */
  variants<Settings>(points: ParameterValues[]): Promise<Variant<Settings>[]>;
  kindOf(name: string): CardKind;
  /** The outcome of each planned point, where it is known without computing. */
  stored(): (PointOutcome | undefined)[];
  /** Plans the points, and gives the function that computes them over all threads. One may fail alone. */
  plan(
    points: PointRequest[],
  ): Promise<(run: RunContext, onOutcome: (outcome: PointOutcome, index: number) => void) => Promise<PointOutcome[]>>;
}

export const defineCard = <Settings, Result extends CardResult, Product>(
  kind: CardKind<Settings, Result, Product>,
): CardKind<Settings, Result, Product> => kind;
