import { sum } from "../numerics/vectors.ts";
import { InputError } from "../runtime/errors.ts";
import type { Work } from "../runtime/work.ts";
import { checkModel } from "../statistics/check.ts";
import { diagnose } from "../statistics/diagnostics.ts";
import { type BinnedModel, hasOnlyMu, signalAndBackground, type Template } from "../statistics/model.ts";
import type { FitDiagnostics } from "../statistics/results.ts";
import type { Grid, Role } from "./bins/grid.ts";
import type { Exposure, Likelihood } from "./likelihood.ts";
import { exposureOf } from "./likelihood.ts";
import { type Region, roleOf } from "./region.ts";
import { modelOf } from "./simulation-error.ts";
import { regionWarnings } from "./warnings.ts";

const channelsOf = ({ model, grid, simulation }: Region): ChannelSummary[] =>
  model.channels.map(({ name, templates, observed }) => ({
    name,
    cells: grid,
    templates: templates.map((one) => ({ name: one.name, role: roleOf(one, model), yields: one.yields })),
    simulationErrors:
      simulation && signalAndBackground(model).background.map((b, bin) => b * simulation.background[bin]),
    observed,
  }));

function systematicsOn(
  { name: sample, yields, modifiers }: Template,
  channel: string,
  pois: string[],
): SystematicSummary[] {
  const summaries = new Map<string, SystematicSummary>();
  for (const modifier of modifiers) {
    const { name, type } = modifier;
    if (type === "normfactor" && !pois.includes(name))
      summaries.set(name, { name, channel, sample, changesShape: false });
    if (type !== "normsys" && type !== "histosys") continue;
    const known = summaries.get(name);
    const factorAt = (end: "up" | "down"): number =>
      (known?.factors?.[end] ?? 1) * (type === "normsys" ? modifier[end] : sum(modifier[end]) / sum(yields));
    const changesShape = type === "histosys" || known?.changesShape === true;
    summaries.set(name, {
      name,
      channel,
      sample,
      factors: { up: factorAt("up"), down: factorAt("down") },
      changesShape,
    });
  }
  return [...summaries.values()];
}

/** A region that cannot be fitted alone, such as one that awaits its control region, may still be combined. */
function fitAlone(model: BinnedModel): Pick<LikelihoodResult, "fit" | "warnings"> {
  try {
    return { fit: diagnose(model), warnings: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { warnings: [`This likelihood cannot be fitted on its own. ${error.message}`] };
  }
}

export async function summarise(
  likelihood: Likelihood,
  luminosityInvFb: number | undefined,
  work: Work,
): Promise<LikelihoodResult> {
  const regions = await likelihood.regions(work);
  const model = modelOf(regions);
  checkModel(model);
  const exposure = exposureOf(regions, { crossSectionFb: await likelihood.crossSectionFb?.(work), luminosityInvFb });
  const worthFitting = exposure.signalYield !== 0 && (likelihood.observed || !hasOnlyMu(model));
  const { fit, warnings } = worthFitting ? fitAlone(model) : { warnings: [] };
  return {
    ...exposure,
    channels: regions.flatMap(channelsOf).map((channel, index) => ({ ...channel, name: model.channels[index].name })),
    systematics: regions.flatMap(({ model: { channels, pois } }) =>
      channels.flatMap(({ name, templates }) => templates.flatMap((template) => systematicsOn(template, name, pois))),
    ),
    fit,
    warnings: [...regionWarnings(regions), ...warnings],
  };
}

export interface ChannelSummary {
  name: string;
  /** Where the bins lie along a classifier's score. Exported results know it by this name. */
  cells?: Grid;
  templates: { name: string; role: Role; yields: number[] }[];
  /** The statistical error of the simulated background in each bin. */
  simulationErrors?: number[];
  observed?: number[];
}

/** What a systematic does to one sample at ±1σ. */
export interface SystematicSummary {
  name: string;
  channel: string;
  sample: string;
  /** Factors on the total yield. Absent for a free one. */
  factors?: { up: number; down: number };
  changesShape: boolean;
}

export interface LikelihoodResult extends Exposure {
  channels: ChannelSummary[];
  systematics: SystematicSummary[];
  /** Where there are data or nuisance parameters. */
  fit?: FitDiagnostics;
  warnings: string[];
}
