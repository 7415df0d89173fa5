import { parseCrossSectionFb } from "../../events/units.ts";
import { InputError, type KeyPath } from "../../runtime/errors.ts";
import { type Dataset, fileDataset, type SurveyedFile, surveyed, UNREADABLE } from "../../samples/dataset.ts";
import { requireJoinable } from "../../samples/definition.ts";
import { makeSample } from "../../samples/make-sample.ts";
import type { SampleResult } from "../../samples/result.ts";
import type { Sample } from "../../samples/sample.ts";
import { FollowingError, keptFormula } from "../../samples/scope.ts";
import type { Attempt, SharedSelection } from "../../samples/steps.ts";
import { summariseSample } from "../../samples/summary.ts";
import { type Artifact, type DataFile, defineCard, type PlanContext } from "../card.ts";
import { planGenerator } from "./generate.ts";
import { reportSample } from "./report.ts";
import { type SampleSettings, sampleSchema } from "./schema.ts";

/** A file that several patterns match is read once. */
async function planFiles(settings: SampleSettings, context: PlanContext): Promise<Dataset | undefined> {
  const { file: patterns = [], tree, layout, sum_of_weights: sumOfWeights } = settings;
  const options = { tree, layout, sumOfWeights };
  const placeOf = (index: number): KeyPath => (patterns.length > 1 ? ["file", index] : ["file"]);
  const survey = (files: DataFile[]): Promise<SurveyedFile[]> => surveyed(files, options, context.workOn);
  const matches: (DataFile[] | undefined)[] = [];
  for (const [index, pattern] of patterns.entries()) {
    matches.push(await context.check(placeOf(index), () => context.files(pattern)));
  }
  const distinct = new Map(matches.flatMap((files) => files ?? []).map((file) => [file.path, file]));
  try {
    const files = await survey([...distinct.values()]);
    return matches.includes(undefined) ? undefined : await context.check(["file"], () => fileDataset(files, options));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Each pattern with a faulty file is marked where it is written.
    let isPlaced = false;
    for (const [index, files = []] of patterns.length > 1 ? matches.entries() : []) {
      if (!(await context.check(placeOf(index), () => survey(files)))) isPlaced = true;
    }
    if (!isPlaced) context.problem(["file"], error);
    return undefined;
  }
}

async function planEvents(settings: SampleSettings, context: PlanContext): Promise<Dataset | Sample[] | undefined> {
  const { file, tree, layout, generate, processes, from = processes && Object.keys(processes) } = settings;
  const given = (["file", "generate", "from", "processes"] as const).filter((key) => settings[key]);
  if (given.length !== 1)
    context.problem(given.slice(1, 2), "Give a sample exactly one of file, generate, from and processes.");
  if (tree !== undefined && !file) context.problem(["tree"], "Only a file has a tree. Remove this key.");
  if (layout && !file) context.problem(["layout"], "Only a file has a layout. Remove this key.");
  if (settings.sum_of_weights !== undefined && !file) {
    context.problem(["sum_of_weights"], "Only files can be skimmed. Move this key to the sample that reads them.");
  }
  if (file) return planFiles(settings, context);
  if (generate) return planGenerator(generate, context);
  const parts = from?.map((name) => context.input<Sample>(name));
  return context.check(["from"], () => {
    requireJoinable(parts ?? []);
    return parts;
  });
}

/** Records each key's fault once, though it shows in every dataset that the sample joins. */
function recording(context: PlanContext): Attempt {
  const reported = new Set<string>();
  return (path, action) => {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!(error instanceof FollowingError || reported.has(String(path)))) context.problem(path, error);
      reported.add(String(path));
      return undefined;
    }
  };
}

async function planSample(settings: SampleSettings, context: PlanContext): Promise<Sample> {
  const { define, cut, weight, reuse, cross_section: crossSection } = settings;
  const events = (await planEvents(settings, context)) ?? UNREADABLE;
  const attempt = recording(context);
  const crossSectionFb =
    crossSection === undefined
      ? undefined
      : (attempt(["cross_section"], () => parseCrossSectionFb(String(crossSection))) ?? Number.NaN);
  // What is asked of the context goes into the card's key, and data must not depend on the luminosity.
  const hasOwnRate = !Array.isArray(events) && events.convention === "LHE";
  const hasRate = hasOwnRate || (settings.yield ?? crossSection ?? weight) !== undefined;
  const spec = {
    ...{ name: context.name, events, define, cut, weight, reuse, crossSectionFb },
    shared: settings.selection === undefined ? [] : context.input<SharedSelection[]>(settings.selection),
    generatorWeight: settings.generator_weight,
    yield: settings.yield,
    kFactor: settings.k_factor,
    luminosity: hasRate ? context.luminosity() : undefined,
    isObserved: (!hasRate || Array.isArray(events)) && context.isObserved(),
  };
  const sample = makeSample(spec, attempt);
  if (!settings.processes || !Array.isArray(events)) return sample;
  // A table that a parameter brings in has not been made into samples.
  if (Object.values(settings.processes).some((row) => Object.keys(row).length > 0)) {
    context.problem(["processes"], "Write the table of processes out here. Its values may be parameters.");
  }
  return { ...sample, processes: events };
}

/** Records a problem for each column to export that these samples lack, or that differs in kind among them. */
export function checkKept(keep: string[] | undefined, samples: Sample[], context: PlanContext): void {
  const attempt = recording(context);
  for (const [index, text] of keep?.entries() ?? []) {
    attempt(["keep", index], () => {
      const types = samples.flatMap(({ definition }) =>
        definition.selections.map((one) => keptFormula(text, one).type),
      );
      if (new Set(types.map(({ of, list }) => `${of === "text"} ${list}`)).size <= 1) return;
      throw new InputError(`"${text}" is a list or text in only some of the samples. Define it alike in all.`);
    });
  }
}

export const sampleCard = defineCard<SampleSettings, SampleResult, Sample>({
  kind: "sample",
  summary: "Events from files, a generator or other samples, with their new columns, cut and normalisation.",
  example: "sample: signal\nfile: signal.parquet\ncut: pt1 > 25 and abs(eta1) < 2.5\ncross_section: 0.5 fb",
  schema: sampleSchema,
  stage: "input",
  async plan(settings, context) {
    const sample = await planSample(settings, context);
    checkKept(settings.keep, [sample], context);
    const parquet: Artifact = {
      title: "Selected events",
      write: async (path, run) =>
        (await import("../../samples/export.ts")).writeSample(path, sample, settings.keep, run),
    };
    return { product: sample, run: (work) => summariseSample(sample, work), artifacts: { parquet } };
  },
  report: reportSample,
});
