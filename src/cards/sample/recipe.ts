import { InputError, type KeyPath } from "../../runtime/errors.ts";
import type { Dataset } from "../../samples/dataset.ts";
import type { Normalisation } from "../../samples/normalisation.ts";
import { assemble, type Recipe, type SampleWithRecipe } from "../../samples/recipe.ts";
import { type Attempt, FollowingError, type Steps } from "../../samples/selection.ts";
import type { PlanContext } from "../card.ts";
import { planNormalisation } from "./normalisation.ts";
import type { SampleSettings } from "./schema.ts";
import { planFiles, planGenerator } from "./source.ts";

/** Stands in for events that cannot be read, so that the card's other keys are still checked. */
const UNREADABLE: Dataset = { key: "", origins: [], columns: [], cheap: false, multiplicity: 1 };
const MOST_SELECTIONS = 10_000;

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
  if (parts.reduce((count, part) => count + part.selections.length, 0) <= MOST_SELECTIONS) return parts;
  throw new InputError(
    `More than ${MOST_SELECTIONS} samples are joined here. Read the files of a process with one glob.`,
  );
}

async function planOrigin(settings: SampleSettings, context: PlanContext): Promise<Dataset | Recipe[] | undefined> {
  const { file, tree, layout, generate, from } = settings;
  const given = (["file", "generate", "from"] as const).filter((key) => settings[key]);
  if (given.length !== 1) context.problem(given.slice(1, 2), "Give a sample exactly one of file, generate and from.");
  if (tree !== undefined && !file) context.problem(["tree"], "Only a file has a tree. Remove this key.");
  if (layout && !file) context.problem(["layout"], "Only a file has a layout. Remove this key.");
  if (file) return planFiles(file, { tree, layout }, context);
  if (generate) return planGenerator(generate, context);
  return from && context.check(["from"], () => partsOf(from, context));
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
