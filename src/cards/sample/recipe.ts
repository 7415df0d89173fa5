import { compile, type Formula } from "../../events/expressions/compile.ts";
import { InputError, type KeyPath } from "../../runtime/errors.ts";
import { keyOf } from "../../runtime/hash.ts";
import type { PlanContext } from "../card.ts";
import { type Normalisation, planNormalisation } from "./normalisation.ts";
import type { Sample, Shifts } from "./product.ts";
import type { SampleSettings } from "./schema.ts";
import { generatedSource, planFiles, planGenerator, type Source } from "./source.ts";
import {
  type Attempt,
  extendStrand,
  FollowingError,
  type Steps,
  type Strand,
  scopeOf,
  selectionKey,
  startStrand,
} from "./strand.ts";

/** A checked sample card. */
export interface Recipe {
  name: string;
  /** A source, or the parts of a `from`. */
  origin: Source | Recipe[];
  wholes: Sample["wholes"];
  steps: Steps;
  normalisation: Normalisation;
  strands: Strand[];
  /** Of the events and their relative weights. `shapeKey` adds the defined columns. */
  eventsKey: string;
  shapeKey: string;
  /** Observed data, which alone may have no event. */
  isData: boolean;
  /** Places an error at a key of the card. */
  at: PlanContext["at"];
}

export interface SampleWithRecipe extends Sample {
  recipe: Recipe;
}

/** Stands in for events that cannot be read, so that the card's other keys are still checked. */
const UNREADABLE: Source = { key: "", origins: [], columns: [], cheap: false, multiplicity: 1 };
const MOST_STRANDS = 10_000;

const directly: Attempt = (_path, action) => action();

function stepsOf({ define = {}, cut = [], weight }: SampleSettings): Steps {
  const named = (label: string, expression: string, ...path: KeyPath): Steps["cuts"][number] => ({
    label,
    expression,
    path: ["cut", ...path],
  });
  const cuts =
    typeof cut === "string"
      ? [named(cut, cut)]
      : Array.isArray(cut)
        ? cut.map((text, index) => named(text, text, index))
        : Object.entries(cut).map(([label, text]) => named(label, text, label));
  return { define: Object.entries(define), cuts, weight };
}

function partsOf(names: string[], context: PlanContext): Recipe[] {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) throw new InputError(`"${repeated}" is listed twice, which would count its events twice. Remove one.`);
  const parts = names.map((name) => context.input<SampleWithRecipe>(name).recipe);
  if (parts.reduce((count, part) => count + part.strands.length, 0) <= MOST_STRANDS) return parts;
  throw new InputError(`More than ${MOST_STRANDS} samples are joined here. Read the files of a process with one glob.`);
}

async function planOrigin(settings: SampleSettings, context: PlanContext): Promise<Source | Recipe[] | undefined> {
  const { file, tree, generate, from } = settings;
  const given = (["file", "generate", "from"] as const).filter((key) => settings[key]);
  if (given.length !== 1) context.problem(given.slice(1, 2), "Give a sample exactly one of file, generate and from.");
  if (tree !== undefined && !file) context.problem(["tree"], "Only a file has a tree. Remove this key.");
  if (file) return planFiles(file, tree, context);
  if (generate) return planGenerator(generate, context);
  return from && context.check(["from"], () => partsOf(from, context));
}

function assemble(recipe: Omit<Recipe, "strands" | "eventsKey" | "shapeKey">, attempt: Attempt): Recipe {
  const { name, origin, steps, normalisation } = recipe;
  const given = Array.isArray(origin) ? origin.flatMap((part) => part.strands) : [startStrand(name, origin)];
  const strands = given.map((strand) => extendStrand(strand, steps, attempt));
  const eventsKey = keyOf(
    strands.map((strand) => [selectionKey(strand), strand.weight?.key, strand.source.multiplicity]),
    Array.isArray(origin) ? origin.map((part) => part.eventsKey) : [],
    [normalisation.divisor, normalisation.shares],
  );
  const defined = strands.map((strand) => [...strand.defined].map(([column, formula]) => [column, formula.key]));
  return { ...recipe, strands, eventsKey, shapeKey: keyOf(eventsKey, defined) };
}

function isData(origin: Recipe["origin"], { unit }: Normalisation, context: PlanContext): boolean {
  const isRead = Array.isArray(origin) || origin.origins[0]?.kind === "file";
  return isRead && unit === "nothing" && context.isObserved();
}

/** Checks a card, and records each of its faults once. */
export async function planRecipe(settings: SampleSettings, context: PlanContext): Promise<Recipe> {
  const { name } = context;
  const origin = (await planOrigin(settings, context)) ?? UNREADABLE;
  const normalisation = await planNormalisation(settings, origin, context);
  const reported = new Set<string>();
  const attempt: Attempt = (path, action) => {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!(error instanceof FollowingError || reported.has(String(path)))) context.problem(path, error);
      reported.add(String(path));
      return undefined;
    }
  };
  const at: Recipe["at"] = (path, action) => context.at(path, action);
  const steps = stepsOf(settings);
  const isRenormalised = (settings.yield ?? settings.cross_section ?? settings.weight) !== undefined;
  const wholes = Array.isArray(origin) && !isRenormalised ? origin.flatMap((part) => part.wholes) : [name];
  return assemble(
    { name, origin, wholes, steps, normalisation, isData: isData(origin, normalisation, context), at },
    attempt,
  );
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
  return assemble({ ...recipe, origin: generatedSource(fresh, multiplicity) }, directly);
}

/** Each strand's source, and the cards that it passes through. */
function lineages({ origin, steps }: Recipe): Steps[][] {
  return Array.isArray(origin) ? origin.flatMap(lineages).map((earlier) => [...earlier, steps]) : [[steps]];
}

/** The strands with some columns replaced. A shift reads a file's own column before a definition of the same name. */
export function shiftedStrands(recipe: Recipe, shifts: Shifts): Strand[] {
  return lineages(recipe).map((lineage, index) => {
    const nominal = recipe.strands[index];
    const { source, sample } = nominal;
    const defined = new Map([...nominal.defined].filter(([name]) => !source.columns.some((one) => one.name === name)));
    const scope = scopeOf({ source, sample, defined });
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
    const start = startStrand(sample, source, shifted);
    return lineage.reduce((strand, steps) => extendStrand(strand, steps, directly, shifted), start);
  });
}
