import type { ColumnInfo } from "../events/columns.ts";
import { callFormula, compileNumber, compileNumbers, type Formula } from "../events/expressions/compile.ts";
import { InputError } from "../runtime/errors.ts";
import { keyOf } from "../runtime/hash.ts";
import { withKey } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import { loadEvents } from "./load.ts";
import { SET_LUMINOSITY } from "./normalisation.ts";
import { type Recipe, redrawn, type SampleWithRecipe, shiftedSelections } from "./recipe.ts";
import type { Sample, SampleShape, Shifts } from "./sample.ts";
import { type Selection, scopeOf, selectionKey } from "./selection.ts";

function columnsOf({ dataset, defined }: Selection): ColumnInfo[] {
  const own = [...defined].map(
    ([name, { type }]): ColumnInfo => ({ name, type: type.of === "text" ? "text" : "number", list: type.list }),
  );
  return [...dataset.columns.filter((column) => !defined.has(column.name)), ...own];
}

/** Those that every selection has. */
export function sharedColumnsOf({ selections }: Recipe): ColumnInfo[] {
  const [first, ...others] = selections.map(columnsOf);
  const names = others.map((columns) => new Set(columns.map((column) => column.name)));
  return first.filter((column) => names.every((own) => own.has(column.name)));
}

function requireNormalised({ name, normalisation: { unit } }: Recipe): void {
  if (unit === "events") return;
  if (unit === "femtobarns")
    throw new InputError(`The yield of sample "${name}" needs the luminosity. ${SET_LUMINOSITY}`);
  const remedy = "Give it a yield (expected events), a cross_section or a weight.";
  throw new InputError(`Sample "${name}" has no normalisation, and its number of rows is not a yield. ${remedy}`);
}

/** What only generated events can do. Their density is known only while x1, x2, … are the generator's own. */
function whenGenerated(recipe: Recipe): Pick<Sample, "defaultFeatures" | "redraw" | "logDensity"> {
  const { selections } = recipe;
  if (!selections.every(({ dataset }) => dataset.origins[0]?.kind === "generator")) return {};
  const names = selections[0].dataset.columns.map((column) => column.name);
  const redraw: Sample["redraw"] = (replica, factor) => sampleOf(redrawn(recipe, replica, factor));
  if (selections.some(({ dataset }) => dataset.columns.length !== names.length)) return { redraw };
  if (selections.some(({ defined }) => names.some((name) => defined.has(name))))
    return { redraw, defaultFeatures: names };
  return {
    redraw,
    defaultFeatures: names,
    logDensity: async (points, run) => (await import("./log-density.ts")).logDensity(recipe, points, run),
  };
}

function want(selection: Selection, formula: Formula): Formula {
  selection.wanted.set(formula.key, formula);
  return formula;
}

/** A fault is for `checkExpression` to report. */
function meaningOf(expression: string, selection: Selection): string | undefined {
  try {
    return compileNumber(expression, scopeOf(selection)).key;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function shapeOf(recipe: Recipe, expressions: readonly string[], shifts: Shifts = {}): SampleShape {
  const isShifted = Object.keys(shifts).length > 0;
  const selections = isShifted ? shiftedSelections(recipe, shifts) : recipe.selections;
  const { logDensity, redraw } = whenGenerated(recipe);
  const meanings = selections.map((selection) => [
    selectionKey(selection),
    selection.weight?.key,
    expressions.map((text) => meaningOf(text, selection)),
  ]);
  return withKey("samples/shape", [recipe.eventsKey, meanings, logDensity !== undefined], {
    name: recipe.name,
    load: (work: Work) => loadEvents(recipe, expressions, work, shifts),
    logDensity: isShifted ? undefined : logDensity,
    redraw: redraw && ((replica: number, factor: number) => redraw(replica, factor).shape(expressions, shifts)),
  });
}

export function sampleOf(recipe: Recipe): SampleWithRecipe {
  const { name, shapeKey, normalisation, selections } = recipe;
  return {
    recipe,
    name,
    wholes: recipe.wholes,
    shapeKey,
    shapeKeyFor: (expressions) =>
      keyOf(
        recipe.eventsKey,
        selections.map((selection) => expressions.map((text) => meaningOf(text, selection))),
      ),
    shape: (expressions, shifts) => shapeOf(recipe, expressions, shifts),
    scale: normalisation.scale,
    normalised: normalisation.unit === "events",
    crossSectionFb: async (run) => (await import("./cross-section.ts")).crossSectionFbOf(recipe, run),
    columns: sharedColumnsOf(recipe),
    requireNormalised: () => requireNormalised(recipe),
    checkExpression(expression: string): void {
      for (const selection of selections) want(selection, compileNumber(expression, scopeOf(selection)));
    },
    entries(expression: string): ReturnType<Sample["entries"]> {
      const formulas = selections.map((selection) => {
        const values = want(selection, compileNumbers(expression, scopeOf(selection)));
        return values.type.list ? [values, want(selection, callFormula("len", [values], expression))] : [values];
      });
      return async (run) => (await import("./load.ts")).loadEntries(recipe, formulas, run);
    },
    checkShifts: (shifts) => void shiftedSelections(recipe, shifts),
    load: async (expressions, run, shifts) => (await import("./load.ts")).loadEvents(recipe, expressions, run, shifts),
    async expectedYield(run): Promise<number> {
      requireNormalised(recipe);
      return (await import("./load.ts")).expectedYield(recipe, run);
    },
    ...whenGenerated(recipe),
  };
}
