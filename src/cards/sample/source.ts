import { statSync } from "node:fs";
import type { ColumnInfo } from "../../events/columns.ts";
import type { OpenOptions } from "../../events/formats/format.ts";
import { openEventFile } from "../../events/formats/registry.ts";
import { compileDensity } from "../../events/generators/density.ts";
import { gaussianOf } from "../../events/generators/gaussians.ts";
import type { Shape } from "../../events/generators/generator.ts";
import type { Origin } from "../../events/origin.ts";
import { InputError } from "../../runtime/errors.ts";
import { keyOf } from "../../runtime/hash.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import { type Dataset, generatedDataset } from "../../samples/dataset.ts";
import type { DataFile, PlanContext } from "../card.ts";
import type { GenerateSettings } from "./schema.ts";

interface FileFacts {
  columns: ColumnInfo[];
  parts: number;
  partRows?: number[];
  bytes: number;
  doubt?: string;
  nominalWeight?: string;
}

const CHEAP_BYTES = 8 * 2 ** 20;

async function shapeOf(settings: GenerateSettings, context: PlanContext): Promise<Shape> {
  const { gaussian, mixture, density, range } = settings;
  if ([gaussian, mixture, density].filter((given) => given !== undefined).length !== 1) {
    throw new InputError("Give generate exactly one of gaussian, mixture and density.");
  }
  if (density !== undefined) {
    if (!range || range[0] >= range[1]) throw new InputError("A density needs a range from low to high, as in [0, 5].");
    return {
      kind: "density",
      density: await context.at(["generate", "density"], () => compileDensity(density)),
      range,
    };
  }
  if (range) throw new InputError("Only a density takes a range. To confine a Gaussian, use cut.");
  const components = [];
  for (const [index, component] of (gaussian ? [{ weight: 1, gaussian }] : (mixture ?? [])).entries()) {
    const path = gaussian ? ["generate", "gaussian"] : ["generate", "mixture", index];
    components.push({ ...component, gaussian: await context.at(path, () => gaussianOf(component.gaussian)) });
  }
  if (new Set(components.map((component) => component.gaussian.mean.length)).size > 1) {
    throw new InputError("The Gaussians of a mixture differ in their dimensions. Give them all the same dim.");
  }
  return { kind: "gaussians", components };
}

export function planGenerator(settings: GenerateSettings, context: PlanContext): Promise<Dataset | undefined> {
  return context.check(["generate"], async () => {
    requireWithinLimit(settings.events, "events", "events", "Generate fewer.");
    const shape = await shapeOf(settings, context);
    return generatedDataset({ shape, events: settings.events, seed: context.seed, stream: [context.name] });
  });
}

async function factsOf(path: string, options: OpenOptions): Promise<FileFacts> {
  const file = await openEventFile(path, options);
  file.close();
  const { columns, parts, partRows, generator, doubt } = file;
  return { columns, parts, partRows, bytes: statSync(path).size, doubt, nominalWeight: generator?.weight };
}

/**
 * A column that some file lacks, or holds in another form, stays known so that using it names that file. A file
 * without rows may not show its columns' types, so it counts only if all are like it.
 */
function sharedColumns(all: (DataFile & FileFacts)[]): ColumnInfo[] {
  const filled = all.filter(({ partRows }) => partRows?.some((rows) => rows > 0) ?? true);
  const files = filled.length > 0 ? filled : all;
  const byName = files.map((file) => new Map(file.columns.map((column) => [column.name, column])));
  return files[0].columns.map((column) => {
    for (const [index, { shown }] of files.entries()) {
      const other = byName[index].get(column.name);
      if (other?.unsupported) return other;
      if (other?.type === column.type && other.list === column.list) continue;
      const fault = other ? `has another type in ${shown}` : `is missing from ${shown}`;
      return { ...column, unsupported: `it ${fault}` };
    }
    return byName.every((own) => own.get(column.name)?.stored === column.stored)
      ? column
      : { ...column, stored: undefined };
  });
}

function fileDataset(files: (DataFile & FileFacts)[], options: OpenOptions): Dataset {
  const [{ nominalWeight, shown }] = files;
  const odd = files.find((file) => file.nominalWeight !== nominalWeight);
  if (odd) throw new InputError(`Only one of ${shown} and ${odd.shown} has its own cross-section. Make two samples.`);
  const origins = files.map(
    ({ hash, shown, parts, partRows, path, doubt }): Origin => ({
      kind: "file",
      // Events' ids come from this key, and saved classifiers rely on them, so it keeps its form without a layout.
      key: keyOf(hash, options.tree, ...(options.layout ? [options.layout] : [])),
      shown,
      parts,
      partRows,
      path,
      doubt,
      ...options,
    }),
  );
  const cheap = files.reduce((bytes, file) => bytes + file.bytes, 0) <= CHEAP_BYTES;
  const key = keyOf(origins.map((origin) => origin.key));
  return { key, origins, columns: sharedColumns(files), nominalWeight, cheap, multiplicity: 1 };
}

/** A file that several patterns match is read once. */
export async function planFiles(
  patterns: string[],
  options: OpenOptions,
  context: PlanContext,
): Promise<Dataset | undefined> {
  const files = new Map<string, DataFile & FileFacts>();
  let complete = true;
  for (const [index, pattern] of patterns.entries()) {
    const found = await context.check(patterns.length > 1 ? ["file", index] : ["file"], async () => {
      for (const file of await context.files(pattern)) {
        const key = ["file facts", file.hash, file.shown, options];
        files.set(file.path, { ...file, ...(await context.stored(key, () => factsOf(file.path, options))) });
      }
      return true;
    });
    complete &&= found === true;
  }
  return complete ? context.check(["file"], () => fileDataset([...files.values()], options)) : undefined;
}
