// Σg, the sum of the generator's weights before every cut and skim, to which a cross-section belongs.
import { sum } from "../numerics/vectors.ts";
import { InputError } from "../runtime/errors.ts";
import { reuseMarkOf, type Selection } from "./selection.ts";
import type { FileTotals } from "./selection-reader.ts";
import { hasFormatWeight } from "./weighting.ts";

/** A selection's totals, with what each file's weights are multiplied by. */
export interface WeighedSelection {
  selection: Selection;
  files: FileTotals[];
  /** For each origin of the dataset, from the selection's weight to `Events.weights`. */
  factors: number[];
}

export interface SumOfWeights {
  /** For each origin. */
  sums: number[];
  /** Where they were found, for the summary. */
  from: string;
  /** Whether they are for more events than the files hold. */
  isSkimmed: boolean;
}

/** Stored sums of single-precision weights differ from ours by less than this. */
const ROUNDING = 1e-4;

export const eventsIn = (files: FileTotals[]): number => sum(files.map(({ nominal }) => nominal.events));

/** How many events were generated for the files, where they all say so. */
export function generatedEventsOf({ dataset: { runs } }: Selection): number | undefined {
  return runs?.every((one) => one?.events !== undefined) ? sum(runs.map((one) => Number(one?.events))) : undefined;
}

/** A value for each origin, which is 0 for one without events. */
export function byOrigin({ selection, files }: WeighedSelection, pick: (file: FileTotals) => number): number[] {
  const values = selection.dataset.origins.map(() => 0);
  for (const totals of files) values[totals.file] = pick(totals);
  return values;
}

function fromRuns(weighed: WeighedSelection): Omit<SumOfWeights, "isSkimmed"> | undefined {
  const { selection, files } = weighed;
  const { dataset, sample, weighting } = selection;
  const { runs, origins } = dataset;
  if (!runs) return undefined;
  const silent = runs.indexOf(undefined);
  if (silent >= 0) {
    const fault = `${origins[silent].shown} has no Runs tree with genEventSumw, as the other files have`;
    const remedy = `Give sample "${sample}" its sum_of_weights.`;
    throw new InputError(`${fault}, so the events that were generated for it are unknown. ${remedy}`);
  }
  if (hasFormatWeight(weighting, selection)) {
    return { sums: runs.map((one) => Number(one?.sum)), from: "genEventSumw in Runs" };
  }
  if (generatedEventsOf(selection) === eventsIn(files)) return undefined;
  const generator = weighting.generator?.expression ?? "1";
  throw new InputError(
    `The files of sample "${sample}" are skimmed, and their Runs trees hold the sum of genWeight, while the ` +
      `generator's weight here is "${generator}". Say where its sum is, as in ` +
      `"sum_of_weights: {tree: Runs, branch: ${generator === "1" ? "genEventCount" : "genEventSumw"}}".`,
  );
}

export function sumOfWeightsOf(weighed: WeighedSelection): SumOfWeights {
  const { stated } = weighed.selection.dataset;
  const own = byOrigin(weighed, ({ nominal }) => nominal.sum);
  const kept = stated ?? fromRuns(weighed);
  if (!kept) return { sums: own, from: "the events in the files", isSkimmed: false };
  const { sums: given, from } = kept;
  // One number is shared out by events, as files without any may be equal and would count once.
  const all = eventsIn(weighed.files);
  const sums = typeof given === "number" ? byOrigin(weighed, (file) => (given * eventsIn([file])) / all) : given;
  return { sums, from, isSkimmed: Math.abs(sum(own) - sum(sums)) > ROUNDING * Math.abs(sum(sums)) };
}

/** The name of a cutflow's first row, which does not hold all the events if the files were skimmed. */
export function firstStepOf(selections: WeighedSelection[]): string {
  const isSkimmed = (weighed: WeighedSelection): boolean => {
    const { stated, runs } = weighed.selection.dataset;
    if (stated) return sumOfWeightsOf(weighed).isSkimmed;
    return runs !== undefined && (generatedEventsOf(weighed.selection) ?? 0) > eventsIn(weighed.files);
  };
  return selections.some(isSkimmed) ? "After the skim" : "All events";
}

/**
 * The total of a value that each file has before any cut. Two selections from one file count it once. It is undefined
 * if they give that file different values.
 */
export function totalOverFiles(parts: { selection: Selection; values: number[] }[]): number | undefined {
  const known = new Map<string, number>();
  for (const { selection, values } of parts) {
    const mark = reuseMarkOf(selection);
    for (const [file, value] of values.entries()) {
      const key = mark + selection.dataset.identities[file];
      if (Math.abs((known.get(key) ?? value) - value) > 1e-9 * Math.abs(value)) return undefined;
      known.set(key, value);
    }
  }
  return sum([...known.values()]);
}
