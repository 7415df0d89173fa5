import type { ColumnInfo } from "../../events/columns.ts";
import { callFormula, compileNumber, compileNumbers, type Formula } from "../../events/expressions/compile.ts";
import { InputError } from "../../runtime/errors.ts";
import { keyOf } from "../../runtime/hash.ts";
import { SET_LUMINOSITY } from "./normalisation.ts";
import type { Sample } from "./product.ts";
import { type Recipe, redrawn, type SampleWithRecipe, shiftedStrands } from "./recipe.ts";
import { type Strand, scopeOf } from "./strand.ts";

function columnsOf({ source, defined }: Strand): ColumnInfo[] {
  const own = [...defined].map(
    ([name, { type }]): ColumnInfo => ({ name, type: type.of === "text" ? "text" : "number", list: type.list }),
  );
  return [...source.columns.filter((column) => !defined.has(column.name)), ...own];
}

/** Those that every strand has. */
export function sharedColumnsOf({ strands }: Recipe): ColumnInfo[] {
  const [first, ...others] = strands.map(columnsOf);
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
  const { strands } = recipe;
  if (!strands.every(({ source }) => source.origins[0]?.kind === "generator")) return {};
  const names = strands[0].source.columns.map((column) => column.name);
  const redraw: Sample["redraw"] = (replica, factor) => sampleOf(redrawn(recipe, replica, factor));
  if (strands.some(({ source }) => source.columns.length !== names.length)) return { redraw };
  if (strands.some(({ defined }) => names.some((name) => defined.has(name)))) return { redraw, defaultFeatures: names };
  return {
    redraw,
    defaultFeatures: names,
    logDensity: async (points, run) => (await import("./log-density.ts")).logDensity(recipe, points, run),
  };
}

function want(strand: Strand, formula: Formula): Formula {
  strand.wanted.set(formula.key, formula);
  return formula;
}

/** A fault is for `checkExpression` to report. */
function meaningOf(expression: string, strand: Strand): string | undefined {
  try {
    return compileNumber(expression, scopeOf(strand)).key;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export function sampleOf(recipe: Recipe): SampleWithRecipe {
  const { name, shapeKey, normalisation, strands } = recipe;
  return {
    recipe,
    name,
    wholes: recipe.wholes,
    shapeKey,
    shapeKeyFor: (expressions) =>
      keyOf(
        recipe.eventsKey,
        strands.map((strand) => expressions.map((text) => meaningOf(text, strand))),
      ),
    scale: normalisation.scale,
    normalised: normalisation.unit === "events",
    crossSectionFb: async (run) => (await import("./cross-section.ts")).crossSectionFbOf(recipe, run),
    columns: sharedColumnsOf(recipe),
    requireNormalised: () => requireNormalised(recipe),
    checkExpression(expression: string): void {
      for (const strand of strands) want(strand, compileNumber(expression, scopeOf(strand)));
    },
    entries(expression: string): ReturnType<Sample["entries"]> {
      const formulas = strands.map((strand) => {
        const values = want(strand, compileNumbers(expression, scopeOf(strand)));
        return values.type.list ? [values, want(strand, callFormula("len", [values], expression))] : [values];
      });
      return async (run) => (await import("./load.ts")).loadEntries(recipe, formulas, run);
    },
    checkShifts: (shifts) => void shiftedStrands(recipe, shifts),
    load: async (expressions, run, shifts) => (await import("./load.ts")).loadEvents(recipe, expressions, run, shifts),
    async expectedYield(run): Promise<number> {
      requireNormalised(recipe);
      return (await import("./load.ts")).expectedYield(recipe, run);
    },
    ...whenGenerated(recipe),
  };
}
