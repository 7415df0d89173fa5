// From the sums of a process in some bins to its template.
import { InputError, type KeyPath } from "../../runtime/errors.ts";
import type { Template } from "../../statistics/model.ts";
import { addBins, addSums, type BinSums } from "../bins/sums.ts";
import { modifiersOf, type VariedSums } from "./variations.ts";
import { type FilledSet, variationsOf } from "./weight-sets.ts";

/** Runs an action, and places an InputError from it at this key of the user's card. */
export type Locate = <Value>(path: KeyPath, action: () => Value | Promise<Value>) => Promise<Value>;

/** One process in some bins. */
export interface FilledProcess {
  name: string;
  nominal: BinSums;
  variations: VariedSums[];
  sets?: FilledSet[];
}

export function mapSums(process: FilledProcess, change: (sums: BinSums) => BinSums): FilledProcess {
  const variations = process.variations.map((one) => ({
    ...one,
    up: change(one.up),
    down: one.down && change(one.down),
  }));
  const sets = process.sets?.map((set) => ({
    ...set,
    members: set.members.map(change),
    central: set.central && change(set.central),
  }));
  return { name: process.name, nominal: change(process.nominal), variations, sets };
}

export const totalOf = (processes: FilledProcess[]): BinSums => addSums(processes.map(({ nominal }) => nominal));

/** The summed yields of some processes: nominal, and at each end of each systematic. */
export function variedTotals(processes: FilledProcess[]): number[][] {
  const names = new Set(processes.flatMap(({ variations }) => variations.map(({ name }) => name)));
  const totalAt = (name?: string, end: "up" | "down" = "up"): number[] =>
    addBins(
      processes.map(
        ({ nominal, variations }) => (variations.find((one) => one.name === name)?.[end] ?? nominal).yields,
      ),
    );
  return [totalAt(), ...[...names].flatMap((name) => [totalAt(name, "up"), totalAt(name, "down")])];
}

/** Noisy variations are smoothed along the bins' `positions`. Bins that have no order have none, and stay as counted. */
export const templateOf = (process: FilledProcess, positions?: number[]): Template => ({
  name: process.name,
  yields: process.nominal.yields,
  modifiers: [
    ...process.variations,
    ...(process.sets ?? []).flatMap((set) => variationsOf(set, process.nominal)),
  ].flatMap((variation) => modifiersOf(variation, process, positions)),
});

export function requireCounts(observed: number[], sample: string): void {
  if (!observed.some((count) => count < 0)) return;
  throw new InputError(`The observed sample "${sample}" has a negative count in a bin. Remove its "weight".`);
}

/** Σw² is Σw in every bin only if the weights are 1. */
export const isWeighted = ({ yields, variances }: BinSums): boolean =>
  yields.some((count, bin) => count !== variances[bin]);
