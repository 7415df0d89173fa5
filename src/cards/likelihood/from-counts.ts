import type { Likelihood } from "../../analysis/likelihood.ts";
import { regionOf, rescaled, signalStrength } from "../../analysis/region.ts";
import { withFlatSystematics } from "../../analysis/templates/systematics.ts";
import { idleWarnings } from "../../analysis/warnings.ts";
import type { Modifier } from "../../statistics/model.ts";
import type { PlanContext } from "../card.ts";
import { planSystematics } from "../systematics/plan.ts";
import type { Counts, LikelihoodSettings } from "./schema.ts";

function checkCounts(counts: Counts, context: PlanContext): void {
  const bins = counts.signal.length;
  for (const [key, list] of Object.entries(counts)) {
    if (list.length === bins) continue;
    context.problem(
      ["counts", key],
      `"${key}" has ${list.length} bins and "signal" has ${bins}. Give one number a bin.`,
    );
  }
  const empty = counts.background.findIndex((events, bin) => events === 0 && counts.background_error?.[bin]);
  if (empty < 0) return;
  context.problem(
    ["counts", "background_error", empty],
    `Bin ${empty + 1} has an error on a background of 0, and the error is relative to it. Give a small background.`,
  );
}

export async function fromCounts(
  counts: Counts,
  settings: LikelihoodSettings,
  context: PlanContext,
): Promise<Likelihood> {
  const { name } = context;
  checkCounts(counts, context);
  const systematics = await planSystematics(settings, { signal: ["signal"], background: ["background"] }, context);
  for (const { flat, path } of systematics) {
    if (!flat) context.problem(path, 'Counts have no events to vary. Use "rate", "free", or a "factor" of numbers.');
  }
  const errors = counts.background_error;
  const modifiers: Modifier[] = errors?.some((error) => error > 0)
    ? [{ name: `${name}_background_error`, type: "shapesys", errors }]
    : [];
  const templates = [
    signalStrength({ name: "signal", yields: counts.signal, modifiers: [] }),
    { name: "background", yields: counts.background, modifiers },
  ];
  const { scale } = context.luminosity();
  const region = withFlatSystematics(regionOf({ name, templates, observed: counts.observed }), systematics);
  const warnings = idleWarnings(region, systematics);
  return {
    parts: [{ name, eventsKey: name }],
    observed: counts.observed !== undefined,
    regions: async () => [rescaled({ ...region, warnings }, { signal: scale, background: scale })],
  };
}
