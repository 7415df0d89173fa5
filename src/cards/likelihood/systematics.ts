import type { ByRole } from "../../analysis/bins/grid.ts";
import { SIGNAL_STRENGTH } from "../../analysis/region.ts";
import { type Effect, flatModifier, type Systematic } from "../../analysis/templates/systematics.ts";
import { InputError, type KeyPath, unknownName } from "../../runtime/errors.ts";
import type { Sample } from "../../samples/sample.ts";
import type { PlanContext } from "../card.ts";
import type { EffectSettings, LikelihoodSettings } from "./schema.ts";

const KINDS = ["rate", "factor", "shift", "replace", "free"] as const;

function samplesOf({ samples = ["signal", "background"] }: EffectSettings, known: ByRole<string[]>): string[] {
  const all = [...known.signal, ...known.background];
  const named = samples.flatMap((name) => {
    if (all.includes(name)) return [name];
    if (name === "signal" || name === "background") return known[name];
    throw unknownName(`"${name}" is not listed as a signal or a background of this likelihood.`, name, all);
  });
  return [...new Set(named)];
}

function effectOf({ samples: _, replace, ...effect }: EffectSettings, context: PlanContext): Effect {
  if (!replace) return effect;
  const down = replace.down === undefined ? undefined : context.input<Sample>(replace.down);
  return { ...effect, replace: { up: context.input<Sample>(replace.up), down } };
}

/** The name of a table of processes stands for each of them. */
function processesUnder(name: string, known: ByRole<string[]>, context: PlanContext): string[] {
  const isListed = ["signal", "background", ...known.signal, ...known.background].includes(name);
  const rows = isListed ? undefined : context.input<Sample>(name).processes;
  return rows?.map((row) => row.name) ?? [name];
}

/** The samples that an effect moves. */
function targetsOf(name: string, effect: EffectSettings, known: ByRole<string[]>): string[] {
  if (name === SIGNAL_STRENGTH) throw new InputError(`"${name}" is the signal strength. Rename this systematic.`);
  if (KINDS.filter((kind) => effect[kind] !== undefined).length !== 1) {
    throw new InputError(`Give systematic "${name}" exactly one of ${KINDS.join(", ")}.`);
  }
  const samples = samplesOf(effect, known);
  if (effect.replace && samples.length > 1) {
    throw new InputError(
      `Name the one sample that "${name}" replaces under "samples". For several, give a list of effects.`,
    );
  }
  if (effect.free && known.signal.every((sample) => samples.includes(sample))) {
    throw new InputError(
      `A free factor on the signal would hide μ. Name the backgrounds of "${name}" under "samples".`,
    );
  }
  return samples;
}

/** Each systematic on each of its samples. Those at fault are recorded as problems and left out. */
export async function planSystematics(
  { systematics = {} }: LikelihoodSettings,
  known: ByRole<string[]>,
  context: PlanContext,
): Promise<Systematic[]> {
  const planned: Systematic[] = [];
  for (const [name, effects] of Object.entries(systematics)) {
    for (const [index, written] of effects.entries()) {
      const path = effects.length > 1 ? ["systematics", name, index] : ["systematics", name];
      const effect = effectOf(written, context);
      const samples = written.samples?.flatMap((sample) => processesUnder(sample, known, context));
      const resolved = await context.check(path, () =>
        targetsOf(name, { ...written, samples }, known).map((sample) => ({
          name,
          sample,
          effect,
          path,
          flat: flatModifier(name, effect),
        })),
      );
      for (const systematic of resolved ?? []) {
        if (planned.some((other) => other.name === name && other.sample === systematic.sample)) {
          context.problem(path, `"${name}" has two effects on "${systematic.sample}". Keep one, or name them apart.`);
        }
        planned.push(systematic);
      }
    }
  }
  return planned;
}

/** The samples that a likelihood reads. */
interface SampleUses {
  /** The key of the card that brings in the simulated ones. */
  source: string;
  simulated: Sample[];
  /** Those among them that enter only by their densities, and so need no normalisation. */
  asDensities?: Sample[];
  observed?: Sample;
  cut?: string;
  systematics: Systematic[];
}

/** Records a problem for each sample that cannot be cut, varied or binned. `checkBinning` throws for the last. */
export async function checkSamples(
  { source, simulated, asDensities = [], observed, cut, systematics }: SampleUses,
  checkBinning: (sample: Sample) => void,
  context: PlanContext,
): Promise<void> {
  const checkUse = async (sample: Sample, path: KeyPath): Promise<void> => {
    await context.check(path, () => checkBinning(sample));
    if (cut !== undefined) await context.check(["cut"], () => sample.checkExpression(cut));
  };
  const checkSimulated = async (sample: Sample, path: KeyPath, nominal = sample): Promise<void> => {
    if (!asDensities.includes(nominal)) await context.check(path, () => sample.requireNormalised());
    await checkUse(sample, path);
  };
  for (const sample of simulated) {
    await checkSimulated(sample, [source]);
    for (const { effect, path } of systematics.filter((one) => one.sample === sample.name && !one.flat)) {
      for (const end of ["up", "down"] as const) {
        const [factor, shifts, replacement] = [effect.factor?.[end], effect.shift?.[end], effect.replace?.[end]];
        if (factor !== undefined) await context.check(path, () => sample.checkFactor(factor));
        if (shifts) await context.check(path, () => sample.checkShifts(shifts));
        if (replacement) await checkSimulated(replacement, path, sample);
      }
    }
  }
  if (observed) await checkUse(observed, ["observed"]);
}
