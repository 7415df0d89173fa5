// The effects of systematics as they are written, before they meet the samples of a likelihood.
import { SIGNAL_STRENGTH } from "../../analysis/region.ts";
import { type Effect, flatModifier, type WeightSet } from "../../analysis/templates/systematics.ts";
import { normalQuantile } from "../../numerics/normal.ts";
import { InputError, type KeyPath } from "../../runtime/errors.ts";
import type { Sample } from "../../samples/sample.ts";
import { asFactors, weightGroup } from "../../samples/weight-sets.ts";
import type { PlanContext } from "../card.ts";
import type { EffectSettings, EffectsByName } from "./schema.ts";

const SET_KINDS = ["envelope", "replicas", "hessian"] as const;
const KINDS = ["rate", "factor", "shift", "replace", "free", ...SET_KINDS] as const;

/** The kinds of effect that each further key goes with. */
const OPTIONS: Partial<Record<keyof EffectSettings, readonly (typeof KINDS)[number][]>> = {
  pairs: ["hessian"],
  level: ["hessian"],
  central: ["replicas", "hessian"],
  split: ["replicas", "hessian"],
  shape_only: ["factor", "shift", "replace", ...SET_KINDS],
};

export interface WrittenEffect {
  name: string;
  path: KeyPath;
  /** Samples or roles. The name of a table of processes stands for each of them. */
  samples: { name: string; processes?: string[] }[];
  settings: EffectSettings;
  /** Without its set of weights, which depends on the sample. */
  effect: Effect;
  /** Whether it comes from a `systematics` card, and so may name samples that a likelihood lacks. */
  isShared?: boolean;
}

export const kindsOf = (settings: EffectSettings): (typeof KINDS)[number][] =>
  KINDS.filter((kind) => settings[kind] !== undefined);

function effectOf(name: string, settings: EffectSettings, context: PlanContext): Effect {
  if (name === SIGNAL_STRENGTH) throw new InputError(`"${name}" is the signal strength. Rename this systematic.`);
  const [kind, ...others] = kindsOf(settings);
  if (!kind || others.length > 0) throw new InputError(`Give systematic "${name}" exactly one of ${KINDS.join(", ")}.`);
  for (const [key, kinds] of Object.entries(OPTIONS)) {
    if (!(key in settings) || kinds.includes(kind)) continue;
    throw new InputError(`"${key}" goes with ${kinds.join(", ")}, and not with ${kind}. Remove it from "${name}".`);
  }
  const { rate, factor, shift, free, replace, shape_only: shapeOnly } = settings;
  const sampleOf = (sample: string): Sample => context.input<Sample>(sample);
  const down = replace?.down === undefined ? undefined : sampleOf(replace.down);
  const effect = { rate, factor, shift, free, shapeOnly, replace: replace && { up: sampleOf(replace.up), down } };
  if (!(flatModifier(name, effect) && shapeOnly)) return effect;
  throw new InputError(`The factors of "${name}" are numbers, which change no shape. Remove "shape_only".`);
}

/** Those at fault are recorded as problems and left out. `within` is the key that holds them all. */
export async function writtenEffects(
  byName: EffectsByName,
  within: KeyPath,
  context: PlanContext,
): Promise<WrittenEffect[]> {
  const written: WrittenEffect[] = [];
  for (const [name, effects] of Object.entries(byName)) {
    for (const [index, settings] of effects.entries()) {
      const path = [...within, name, ...(effects.length > 1 ? [index] : [])];
      const effect = await context.check(path, () => effectOf(name, settings, context));
      const samples = (settings.samples ?? ["signal", "background"]).map((sample) => {
        const rows =
          sample === "signal" || sample === "background" ? undefined : context.input<Sample>(sample).processes;
        return { name: sample, processes: rows?.map((row) => row.name) };
      });
      if (effect) written.push({ name, path, samples, settings, effect });
    }
  }
  return written;
}

/** The effect's alternative weights as factors for one sample, if it has such. */
export function weightSetOf(settings: EffectSettings, sample: Sample): WeightSet | undefined {
  const kind = SET_KINDS.find((one) => settings[one] !== undefined);
  const given = kind && settings[kind];
  if (!given) return undefined;
  const { pairs, split, level } = settings;
  const members = Array.isArray(given) ? [...given] : weightGroup(sample, given.group);
  // A group holds a whole PDF set, whose first member is the central one.
  const first = Array.isArray(given) || kind === "envelope" || members.length < 2 ? undefined : members.shift();
  const central = settings.central ?? first;
  return {
    kind,
    pairs,
    split,
    sigmas: level === "90%" ? normalQuantile(0.95) : 1,
    factors: members.map((member) => asFactors(sample, member)),
    centralFactor: central === undefined ? undefined : asFactors(sample, central),
  };
}
