import * as z from "zod";
import type { GridClasses, ParameterGrid } from "../../learning/classifier/across.ts";
import { type ClassShapes, classShapes, ingredientsOf, ROLES } from "../../learning/classifier/classes.ts";
import type { Classes } from "../../numerics/ranking.ts";
import { InputError } from "../../runtime/errors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import { contentKey, withKey } from "../../runtime/step.ts";
import { byProcess, type Sample } from "../../samples/sample.ts";
import type { ParameterValue, ParameterValues, PlanContext, Variant } from "../card.ts";
import { pointsOf } from "../scan/points.ts";
import { overValues, pointList } from "../scan/schema.ts";

export const acrossKey = z
  .union([overValues, pointList])
  .optional()
  .describe(
    "Parameters and their values, as a scan's `over` or `points`. One model is trained on them all, and used at the notebook's current values.",
  );

/** The keys of a classifier that may follow the parameters. */
type Lesson = Classes<string[]> & { features?: string[] };

interface PointSamples extends Classes<Sample[]> {
  features: string[];
}

export interface PlannedGrid extends GridClasses {
  /** Whether the features' own expressions hold a parameter of the grid. */
  featuresVary: boolean;
}

/** A number, with the unit that may follow it. */
function quantityOf(value: ParameterValue): { number: number; unit: string } | undefined {
  if (typeof value === "object") return undefined;
  const [, digits, unit = ""] = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?: +(\S+))?$/i.exec(String(value)) ?? [];
  return digits === undefined ? undefined : { number: Number(digits), unit };
}

function numberOf({ name, unit }: ParameterGrid["parameters"][number], value: ParameterValue): number {
  const quantity = quantityOf(value);
  if (quantity?.unit === unit) return quantity.number;
  const wanted = unit ? `a number in ${unit}` : "a number with no unit";
  throw new InputError(`"${name}" is ${JSON.stringify(value)}, but the classifier takes it as ${wanted}. Write it so.`);
}

/** Where the notebook's parameters now stand on a grid. */
export const currentPoint = ({ parameters }: ParameterGrid, { scanner }: PlanContext): number[] =>
  parameters.map((parameter) => numberOf(parameter, scanner.parameter(parameter.name)));

function samplesAt({ settings, input }: Variant<Lesson>, defaultFeatures: string[]): PointSamples {
  const { features = defaultFeatures } = settings;
  const [signal, background] = ROLES.map((role) => {
    const named = settings[role].map((name) => input<Sample>(name));
    if (byProcess(named).length > 1) for (const sample of named) sample.requireNormalised();
    return byProcess(named);
  });
  return { signal, background, features };
}

function shapesOf({ signal, background, features }: PointSamples): ClassShapes {
  for (const sample of [...signal, ...background]) for (const feature of features) sample.checkExpression(feature);
  return classShapes({ signal: ingredientsOf(signal), background: ingredientsOf(background) }, features);
}

const generatorsOf = ({ definition }: Sample): string =>
  String(
    definition.selections.flatMap(({ dataset }) =>
      dataset.origins.filter(({ kind }) => kind === "generator").map(({ key }) => key),
    ),
  );

/**
 * A generator that follows the parameters turns the same random numbers into events with other ids, and so a model would
 * train on near copies of the events that it holds out. Such samples are drawn afresh for training at each point.
 */
function withoutNearCopies(points: PointSamples[]): PointSamples[] {
  const samples = points.flatMap(({ signal, background }) => [...signal, ...background]);
  const last = new Map(samples.map((sample) => [sample.name, generatorsOf(sample)]));
  const varying = new Set(samples.filter((one) => generatorsOf(one) !== last.get(one.name)).map(({ name }) => name));
  return points.map((point, index) => {
    const fresh = (sample: Sample): Sample => {
      if (!varying.has(sample.name)) return sample;
      // Error budgets and pseudo-experiments number their own replicas upwards from 0.
      if (sample.redraw) return sample.redraw(-1 - index, 1);
      const fault = `Sample "${sample.name}" joins files to generated events that follow the parameters.`;
      throw new InputError(`${fault} List its parts in the classifier separately.`);
    };
    return { ...point, signal: point.signal.map(fresh), background: point.background.map(fresh) };
  });
}

async function planGrid(
  points: ParameterValues[],
  variants: Variant<Lesson>[],
  features: string[],
  context: PlanContext,
): Promise<PlannedGrid> {
  const samples = variants.map((variant) => samplesAt(variant, features));
  if (samples.some((point) => point.features.length !== features.length)) {
    throw new InputError("The number of features changes from point to point. Give every point the same number.");
  }
  const keyAt = (point: PointSamples): string => contentKey("cards/grid point", shapesOf(point));
  const keys = samples.map(keyAt);
  // A parameter that only sets a yield, such as a cross-section, is no input. One that names a file with others is.
  const changesEvents = async (name: string): Promise<boolean> => {
    for (const [index, point] of points.entries()) {
      if (point[name] === points[0][name]) continue;
      try {
        const [held] = await context.scanner.variants<Lesson>([{ ...point, [name]: points[0][name] }]);
        if (keyAt(samplesAt(held, features)) !== keys[index]) return true;
      } catch (error) {
        if (error instanceof InputError) return true;
        throw error;
      }
    }
    return false;
  };
  // A number may also only label its points, beside a text that chooses their events, such as the name of a file.
  const [numeric, texts, changing]: string[][] = [[], [], []];
  for (const name of Object.keys(points[0])) {
    if (points.every((point) => String(point[name]) === String(points[0][name]))) continue;
    (points.some((point) => quantityOf(point[name])) ? numeric : texts).push(name);
    if (await changesEvents(name)) changing.push(name);
  }
  if (changing.length === 0) {
    throw new InputError(
      "The events and features are the same at all these points. Give two or more values of a parameter that a sample uses.",
    );
  }
  const isLabelled = texts.some((name) => changing.includes(name));
  const parameters = numeric
    .filter((name) => isLabelled || changing.includes(name))
    .map((name) => ({ name, unit: quantityOf(points[0][name])?.unit ?? "" }));
  const numbers = points.map((point) => parameters.map((parameter) => numberOf(parameter, point[parameter.name])));
  const places = numbers.map(String);
  const firsts = places.map((place) => places.indexOf(place));
  if (firsts.some((first, index) => keys[first] !== keys[index])) {
    const text = texts.find((name) => changing.includes(name));
    throw new InputError(`"${text}" is not a number, so it cannot be an input. Give each of its values a number too.`);
  }
  const isFirst = (_: unknown, index: number): boolean => firsts[index] === index;
  const planned = {
    grid: { parameters, points: numbers.filter(isFirst) },
    classes: withoutNearCopies(samples.filter(isFirst)).map(shapesOf),
  };
  const featuresVary = samples.some((point) => String(point.features) !== String(samples[0].features));
  return withKey("cards/grid", planned, { ...planned, featuresVary });
}

/** Every point of a scan is given the same variants, so their grid is planned once. */
const grids = new WeakMap<Variant<Lesson>[], PlannedGrid>();

/** The classes at each point of `across`. `features` are those at the notebook's own values. */
export async function planAcross(
  across: NonNullable<z.output<typeof acrossKey>>,
  features: string[],
  context: PlanContext,
): Promise<PlannedGrid> {
  const { scanner } = context;
  const written = typeof across === "string" || Array.isArray(across) ? { points: across } : { over: across };
  const { points } = await pointsOf(written, context, "across");
  requireWithinLimit(points.length, "trainingPoints", "points to train at", "Use fewer, as it interpolates.");
  for (const name of new Set(points.flatMap(Object.keys))) {
    const lacking = points.findIndex((point) => !(name in point));
    if (lacking >= 0) throw new InputError(`Point ${lacking + 1} has no "${name}". Give every point a value of it.`);
    const [only, other] = new Set(points.map((point) => String(point[name])));
    if (other === undefined && String(scanner.parameter(name)) !== only) {
      const fault = `"${name}" is ${scanner.parameter(name)}, but the classifier is trained at ${only} alone`;
      throw new InputError(`${fault}, and does not extrapolate. Add values of it to "across", or take it out.`);
    }
  }
  const variants = await scanner.variants<Lesson>(points);
  const planned = grids.get(variants) ?? (await planGrid(points, variants, features, context));
  grids.set(variants, planned);
  return planned;
}
