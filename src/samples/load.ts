import type { Numbers } from "../events/columns.ts";
import { compileNumber, type Formula } from "../events/expressions/compile.ts";
import { joinIds, joinShared } from "../events/select-part.ts";
import { sum } from "../numerics/vectors.ts";
import { InputError } from "../runtime/errors.ts";
import { sharedArray } from "../runtime/shared-array.ts";
import { keptStep, withKey } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import { type Recipe, shiftedSelections } from "./recipe.ts";
import type { Events, Shifts } from "./sample.ts";
import { type Selection, scopeOf, selectionKey } from "./selection.ts";
import { SelectionReader } from "./selection-reader.ts";
import { afterCut, type Weighing, weigh } from "./weighing.ts";

interface SelectionEvents {
  ids: Uint32Array;
  /** For each file. */
  counts: number[];
  weights?: Numbers;
  values: Numbers[];
}

async function readSelection(selection: Selection, formulas: Formula[], run: Work): Promise<SelectionEvents> {
  const reader = new SelectionReader(selection, run);
  const [identities, weights, values] = await Promise.all([
    reader.identities(),
    selection.weight && reader.values(selection.weight),
    Promise.all(formulas.map((formula) => reader.values(formula))),
  ]);
  return { ...identities, weights, values };
}

function weightsOf(recipe: Recipe, selections: SelectionEvents[], { files }: Weighing): Float64Array {
  const all = sharedArray(Float64Array, sum(selections.map((selection) => selection.ids.length)));
  let start = 0;
  for (const [index, { counts, weights }] of selections.entries()) {
    if (weights) all.set(weights, start);
    for (const { file, factor } of files[index]) {
      const end = start + counts[file];
      if (weights) for (let event = start; event < end; event++) all[event] *= factor;
      else all.fill(factor, start, end);
      start = end;
    }
  }
  if (all.length === 0 && !recipe.isData)
    throw new InputError(`No event of "${recipe.name}" passes its cut once columns are shifted.`);
  if (Number.isFinite(sum(all))) return all;
  throw new InputError(
    `A weight of "${recipe.name}" is missing or infinite once columns are shifted. Check the shift.`,
  );
}

interface Joined {
  recipe: Recipe;
  read: SelectionEvents[];
  weighing: Weighing;
}

const joinedWeights = keptStep("samples/joined weights", ({ recipe, read, weighing }: Joined) =>
  weightsOf(recipe, read, weighing),
);
const joinedIds = keptStep("samples/joined ids", ({ read }: Joined) => joinIds(read.map(({ ids }) => ids)));
const joinedValues = keptStep("samples/joined values", joinShared);

/** Shifted events keep the nominal normalisation, so that a shift across the cut changes the yield. */
export async function loadEvents(
  recipe: Recipe,
  expressions: readonly string[],
  run: Work,
  shifts: Shifts = {},
): Promise<Events> {
  const weighing = await weigh(recipe, run);
  const selections = Object.keys(shifts).length > 0 ? shiftedSelections(recipe, shifts) : recipe.selections;
  const read: SelectionEvents[] = [];
  for (const selection of selections) {
    const formulas = expressions.map((text) => compileNumber(text, scopeOf(selection)));
    read.push(await readSelection(selection, formulas, run));
  }
  const events = selections.map((selection) => [selectionKey(selection), selection.weight?.key]);
  const joined = withKey("samples/events", [recipe.eventsKey, events], { recipe, read, weighing });
  const weights = await joinedWeights(joined, run);
  if (read.length === 1) return { count: weights.length, weights, ids: read[0].ids, values: read[0].values };
  const values = await Promise.all(
    expressions.map((text, index) => {
      const keys = selections.map((selection) => compileNumber(text, scopeOf(selection)).key);
      const pieces = read.map((selection) => selection.values[index]);
      return joinedValues(withKey("samples/pieces", [events, keys], pieces), run);
    }),
  );
  return { count: weights.length, weights, ids: await joinedIds(joined, run), values };
}

/** `formulas` holds, for each selection, that of the values and, if they are lists, that of their lengths. */
export async function loadEntries(
  recipe: Recipe,
  formulas: Formula[][],
  run: Work,
): Promise<{ values: Numbers; weights: Numbers }> {
  const { weights: ofEvents } = await loadEvents(recipe, [], run);
  const read: SelectionEvents[] = [];
  for (const [index, selection] of recipe.selections.entries())
    read.push(await readSelection(selection, formulas[index], run));
  const values = joinShared(read.map((selection) => selection.values[0]));
  if (formulas.every((own) => own.length === 1)) return { values, weights: ofEvents };
  const lengths = joinShared(
    read.map((selection) => selection.values[1] ?? new Float64Array(selection.ids.length).fill(1)),
  );
  const weights = new Float64Array(values.length);
  for (let event = 0, entry = 0; event < lengths.length; event++) {
    for (let item = 0; item < lengths[event]; item++) weights[entry++] = ofEvents[event];
  }
  return { values, weights };
}

export async function expectedYield(recipe: Recipe, run: Work): Promise<number> {
  const weighing = await weigh(recipe, run);
  const { ambiguity } = weighing;
  if (ambiguity) await recipe.at([], () => Promise.reject(new InputError(ambiguity)));
  return recipe.normalisation.scale * afterCut(recipe, weighing).sum;
}
