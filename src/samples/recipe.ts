import { compile, type Formula } from "../events/expressions/compile.ts";
import { InputError, type KeyPath } from "../runtime/errors.ts";
import { keyOf } from "../runtime/hash.ts";
import { type Dataset, generatedDataset } from "./dataset.ts";
import type { Normalisation } from "./normalisation.ts";
import type { Sample, Shifts } from "./sample.ts";
import {
  type Attempt,
  extendSelection,
  type Selection,
  type Steps,
  scopeOf,
  selectionKey,
  startSelection,
} from "./selection.ts";

/** A checked sample card. */
export interface Recipe {
  name: string;
  /** A dataset, or the parts of a `from`. */
  origin: Dataset | Recipe[];
  wholes: Sample["wholes"];
  steps: Steps;
  normalisation: Normalisation;
  selections: Selection[];
  /** Of the events and their relative weights. `shapeKey` adds the defined columns. */
  eventsKey: string;
  shapeKey: string;
  /** Observed data, which alone may have no event. */
  isData: boolean;
  /** Places an error at a key of the card. */
  at<Value>(path: KeyPath, action: () => Value | Promise<Value>): Promise<Value>;
}

export interface SampleWithRecipe extends Sample {
  recipe: Recipe;
}

const directly: Attempt = (_path, action) => action();

export function assemble(recipe: Omit<Recipe, "selections" | "eventsKey" | "shapeKey">, attempt: Attempt): Recipe {
  const { name, origin, steps, normalisation } = recipe;
  const given = Array.isArray(origin) ? origin.flatMap((part) => part.selections) : [startSelection(name, origin)];
  const selections = given.map((selection) => extendSelection(selection, steps, attempt));
  const eventsKey = keyOf(
    selections.map((selection) => [selectionKey(selection), selection.weight?.key, selection.dataset.multiplicity]),
    Array.isArray(origin) ? origin.map((part) => part.eventsKey) : [],
    [normalisation.divisor, normalisation.shares],
  );
  const defined = selections.map((selection) =>
    [...selection.defined].map(([column, formula]) => [column, formula.key]),
  );
  return { ...recipe, selections, eventsKey, shapeKey: keyOf(eventsKey, defined) };
}

/** The same card with fresh draws from every generator, `factor` times as many. */
export function redrawn(recipe: Recipe, replica: number, factor: number): Recipe {
  const { origin } = recipe;
  if (Array.isArray(origin)) {
    return assemble({ ...recipe, origin: origin.map((part) => redrawn(part, replica, factor)) }, directly);
  }
  const [only] = origin.origins;
  if (only.kind !== "generator") throw new Error("Only generated events can be drawn again.");
  const { generator } = only;
  const events = Math.max(1, Math.round(generator.events * factor));
  const fresh = { ...generator, events, stream: [...generator.stream, replica] };
  const multiplicity = (origin.multiplicity * generator.events) / events;
  return assemble({ ...recipe, origin: generatedDataset(fresh, multiplicity) }, directly);
}

/** Each selection's dataset, and the cards that it passes through. */
function lineages({ origin, steps }: Recipe): Steps[][] {
  return Array.isArray(origin) ? origin.flatMap(lineages).map((earlier) => [...earlier, steps]) : [[steps]];
}

/** The selections with some columns replaced. A shift reads a file's own column before a definition of the same name. */
export function shiftedSelections(recipe: Recipe, shifts: Shifts): Selection[] {
  return lineages(recipe).map((lineage, index) => {
    const nominal = recipe.selections[index];
    const { dataset, sample } = nominal;
    const defined = new Map([...nominal.defined].filter(([name]) => !dataset.columns.some((one) => one.name === name)));
    const scope = scopeOf({ dataset, sample, defined });
    const shifted = new Map(
      Object.entries(shifts).map(([name, text]): [string, Formula] => {
        const [before, after] = [scope.find(name), compile(text, scope)];
        if (!before) throw scope.unknown(name);
        if (before.type.list === after.type.list && (before.type.of === "text") === (after.type.of === "text")) {
          return [name, after];
        }
        throw new InputError(
          `"${text}" cannot take the place of "${name}". Both must be lists, or both single values.`,
        );
      }),
    );
    const start = startSelection(sample, dataset, shifted);
    return lineage.reduce((selection, steps) => extendSelection(selection, steps, directly, shifted), start);
  });
}
