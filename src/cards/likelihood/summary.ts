import { sum } from "../../numerics/vectors.ts";
import { InputError } from "../../runtime/errors.ts";
import { checkModel } from "../../statistics/check.ts";
import { modelOf } from "../../statistics/densities/assembly.ts";
import { type Region, roleOf } from "../../statistics/densities/region.ts";
import { diagnose } from "../../statistics/diagnostics.ts";
import { type BinnedModel, hasOnlyMu, signalAndBackground, type Template } from "../../statistics/model.ts";
import type { RunContext } from "../card.ts";
import { exposureOf } from "./exposure.ts";
import type { Likelihood } from "./product.ts";
import type { ChannelSummary, LikelihoodResult, SystematicSummary } from "./result.ts";

const channelsOf = ({ model, cells, simulation }: Region): ChannelSummary[] =>
  model.channels.map(({ name, templates, observed }) => ({
    name,
    cells,
    templates: templates.map((one) => ({ name: one.name, role: roleOf(one, model), yields: one.yields })),
    simulationErrors:
      simulation && signalAndBackground(model).background.map((b, cell) => b * simulation.background[cell]),
    observed,
  }));

function systematicsOn(
  { name: sample, yields, modifiers }: Template,
  channel: string,
  poi: string,
): SystematicSummary[] {
  const summaries = new Map<string, SystematicSummary>();
  for (const modifier of modifiers) {
    const { name, type } = modifier;
    if (type === "normfactor" && name !== poi) summaries.set(name, { name, channel, sample, changesShape: false });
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
  run: RunContext,
): Promise<LikelihoodResult> {
  const regions = await likelihood.regions(run);
  const model = modelOf(regions);
  checkModel(model);
  const exposure = exposureOf(regions, { crossSectionFb: await likelihood.crossSectionFb?.(run), luminosityInvFb });
  const worthFitting = exposure.signalYield !== 0 && (likelihood.observed || !hasOnlyMu(model));
  const { fit, warnings } = worthFitting ? fitAlone(model) : { warnings: [] };
  return {
    ...exposure,
    channels: regions.flatMap(channelsOf).map((channel, index) => ({ ...channel, name: model.channels[index].name })),
    systematics: regions.flatMap(({ model: { channels, poi } }) =>
      channels.flatMap(({ name, templates }) => templates.flatMap((template) => systematicsOn(template, name, poi))),
    ),
    fit,
    warnings: [...regions.flatMap((region) => region.warnings ?? []), ...warnings],
  };
}
