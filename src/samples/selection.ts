import type { ColumnInfo } from "../events/columns.ts";
import {
  callFormula,
  columnFormula,
  columnsIn,
  compile,
  compileNumber,
  type Formula,
  type Scope,
} from "../events/expressions/compile.ts";
import { InputError, type KeyPath, unknownName } from "../runtime/errors.ts";
import type { Dataset } from "./dataset.ts";

/** What one card does to the events that it is given. */
export interface Steps {
  define: [name: string, expression: string][];
  cuts: { label: string; expression: string; path: KeyPath }[];
  weight?: string;
}

/** The events of one dataset, with the steps of every card that they have passed through. A `from` has several. */
export interface Selection {
  dataset: Dataset;
  /** The card that reads the dataset. */
  sample: string;
  /** Defined and shifted columns, which come before the dataset's. */
  defined: ReadonlyMap<string, Formula>;
  cuts: Formula[];
  weight?: Formula;
  /** Whether the weight is still a generator's own, which a card's `weight` replaces. */
  weightIsNominal: boolean;
  /** What other cards have said they will load, so that one pass over the dataset can serve them all. */
  wanted: Map<string, Formula>;
}

/** Runs one step of compiling. It may record a fault at the key and give undefined, in place of throwing. */
export type Attempt = (path: KeyPath, action: () => Formula) => Formula | undefined;

/** For an expression that uses a name whose own fault has been reported already. */
export class FollowingError extends InputError {}

export const formulaOf = ({ name, type, list, stored }: ColumnInfo): Formula =>
  columnFormula(
    name,
    { of: type === "number" && /bool/i.test(stored ?? "") ? "truth" : type, list },
    stored === "float32",
  );

export function scopeOf({ dataset, sample, defined }: Pick<Selection, "dataset" | "sample" | "defined">): Scope {
  return {
    find(name: string): Formula | undefined {
      if (defined.has(name)) return defined.get(name);
      const column = dataset.columns.find((one) => one.name === name);
      if (!column?.unsupported) return column && formulaOf(column);
      throw new InputError(`The column "${name}" of sample "${sample}" cannot be used: ${column.unsupported}.`);
    },
    unknown(name: string): InputError {
      if (dataset.origins.length === 0) return new FollowingError("The sample's events cannot be read.");
      const known = [...defined.keys(), ...dataset.columns.map((column) => column.name)];
      const fields = known.filter((other) => other.startsWith(`${name}.`));
      const awkward = known.find((other) => other.startsWith(name) && /[^\w.]/.test(other));
      const hint = awkward ? ` A name with spaces or signs needs backticks, as in \`${awkward}\`.` : "";
      return unknownName(
        `Sample "${sample}" has no column "${name}".${hint}`,
        name,
        fields.length > 0 ? fields : known,
      );
    },
  };
}

export function startSelection(
  sample: string,
  dataset: Dataset,
  shifted: ReadonlyMap<string, Formula> = new Map(),
): Selection {
  const defined = new Map([...shifted].filter(([name]) => dataset.columns.some((column) => column.name === name)));
  const weight = dataset.nominalWeight ? scopeOf({ dataset, sample, defined }).find(dataset.nominalWeight) : undefined;
  return { dataset, sample, defined, cuts: [], weight, weightIsNominal: weight !== undefined, wanted: new Map() };
}

/** A scope that also knows why a name of `define` is not there yet. */
function definingScope(scope: Scope, steps: Steps, failed: Set<string>): Scope {
  return {
    find(name: string): Formula | undefined {
      if (failed.has(name)) throw new FollowingError(`"${name}" has a fault.`);
      return scope.find(name);
    },
    unknown: (name) =>
      steps.define.some(([later]) => later === name)
        ? new InputError(`"${name}" is used before it is defined. A column may use only those above it.`)
        : scope.unknown(name),
  };
}

/** The generator's weights, nominal or alternative, that a formula reads. */
export const generatorWeightsIn = (formula: Formula, { nominalWeight }: Dataset): string[] =>
  nominalWeight ? columnsIn([formula]).filter((name) => name === nominalWeight || name.startsWith("weights.")) : [];

/** Within a `from` a weight multiplies the generator's, so an alternative weight by itself would count it twice. */
function compileWeight(text: string, scope: Scope, { dataset, sample, weightIsNominal }: Selection): Formula {
  const formula = compileNumber(text, scope);
  const used = generatorWeightsIn(formula, dataset);
  if (weightIsNominal || used.length !== 1 || used[0] === dataset.nominalWeight) return formula;
  const remedy = `Divide it by "${dataset.nominalWeight}", or move it to the sample that reads the file.`;
  throw new InputError(`Beside from, "${used[0]}" would multiply the weights that "${sample}" has already. ${remedy}`);
}

/** Applies a card's steps. A column in `shifted` takes the place of the first definition of its name. */
export function extendSelection(
  selection: Selection,
  steps: Steps,
  attempt: Attempt,
  shifted: ReadonlyMap<string, Formula> = new Map(),
): Selection {
  const defined = new Map(selection.defined);
  const failed = new Set<string>();
  const scope = definingScope(scopeOf({ ...selection, defined }), steps, failed);
  for (const [name, text] of steps.define) {
    const replacement = defined.has(name) ? undefined : shifted.get(name);
    const formula = replacement ?? attempt(["define", name], () => compile(text, scope));
    if (formula) defined.set(name, formula);
    else failed.add(name);
  }
  const cuts = steps.cuts.flatMap(
    ({ expression, path }) => attempt(path, () => compileNumber(expression, scope)) ?? [],
  );
  const text = steps.weight;
  const own = text === undefined ? undefined : attempt(["weight"], () => compileWeight(text, scope, selection));
  const inherited = own && selection.weightIsNominal ? undefined : selection.weight;
  return {
    ...selection,
    defined,
    cuts: [...selection.cuts, ...cuts],
    weight: own && inherited ? callFormula("*", [inherited, own], text as string) : (own ?? inherited),
    weightIsNominal: false,
    wanted: cuts.length > 0 ? new Map() : selection.wanted,
  };
}

export const selectionKey = ({ dataset, cuts }: Selection): unknown[] => [dataset.key, cuts.map((cut) => cut.key)];
