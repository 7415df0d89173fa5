// From processes to templates, in any bins: how those are chosen is the caller's matter.
import { InputError, type KeyPath } from "../../runtime/errors.ts";
import type { Template } from "../../statistics/model.ts";
import { addBins, addSums, type BinSums } from "../bins/sums.ts";
import type { Process, VariedViews } from "./processes.ts";
import { modifiersOf, type VariedSums } from "./variations.ts";
import { inTurn, type View } from "./views.ts";

/** Runs an action, and places an InputError from it at this key of the user's card. */
export type Locate = <Value>(path: KeyPath, action: () => Value | Promise<Value>) => Promise<Value>;

/** One process in some bins. */
export interface FilledProcess<Sums = BinSums> {
  name: string;
  nominal: Sums;
  variations: VariedSums<Sums>[];
}

/** Fills the nominal view and every varied one. `fill` bins a view's events, with the weights of `viewWeights`. */
export async function fillProcess<Sums>(
  { nominal, variations }: Process,
  fill: (view: View) => Promise<Sums>,
  at: Locate,
): Promise<FilledProcess<Sums>> {
  const fillVaried = ({ name, path, up, down }: VariedViews): Promise<VariedSums<Sums>> =>
    at(path, async () => ({
      name,
      up: await fill(up),
      down: down && (await fill(down)),
      noisy: up.factor === undefined,
    }));
  return { name: nominal.sample.name, nominal: await fill(nominal), variations: await inTurn(variations, fillVaried) };
}

export function mapSums<From, To>(process: FilledProcess<From>, change: (sums: From) => To): FilledProcess<To> {
  const variations = process.variations.map((one) => ({
    ...one,
    up: change(one.up),
    down: one.down && change(one.down),
  }));
  return { name: process.name, nominal: change(process.nominal), variations };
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
  modifiers: process.variations.flatMap((variation) => modifiersOf(variation, process, positions)),
});

export function requireCounts(observed: number[], sample: string): void {
  if (!observed.some((count) => count < 0)) return;
  throw new InputError(`The observed sample "${sample}" has a negative count in a bin. Remove its "weight".`);
}

/** Σw² is Σw in every bin only if the weights are 1. */
export const isWeighted = ({ yields, variances }: BinSums): boolean =>
  yields.some((count, bin) => count !== variances[bin]);
