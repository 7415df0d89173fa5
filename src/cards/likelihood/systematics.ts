import { InputError, type KeyPath, unknownName } from "../../runtime/errors.ts";
import type { ByRole } from "../../statistics/densities/grid.ts";
import { mapTemplates, type Region, SIGNAL_STRENGTH, withModifiers } from "../../statistics/densities/region.ts";
import type { Modifier } from "../../statistics/model.ts";
import type { PlanContext } from "../card.ts";
import type { Effect, LikelihoodSettings } from "./schema.ts";

/** What one nuisance parameter does to one sample. */
export interface Systematic {
  name: string;
  sample: string;
  effect: Effect;
  path: KeyPath;
  /** Present if the effect is one factor on the whole yield, and so needs no events. */
  flat?: Modifier;
}

const KINDS = ["rate", "factor", "shift", "replace", "free"] as const;

function flatModifier(name: string, { rate, factor, free }: Effect): Modifier | undefined {
  if (free) return { name, type: "normfactor" };
  if (rate !== undefined) return { name, type: "normsys", up: 1 + rate, down: 1 / (1 + rate) };
  if (!factor) return undefined;
  const up = Number(factor.up);
  const down = factor.down === undefined ? 1 / up : Number(factor.down);
  if (Number.isNaN(up) || Number.isNaN(down)) return undefined;
  if (up > 0 && down > 0) return { name, type: "normsys", up, down };
  throw new InputError(`The factors of "${name}" multiply a yield, so they must be above zero: 0.95 is 5% less.`);
}

function samplesOf({ samples = ["signal", "background"] }: Effect, known: ByRole<string[]>): string[] {
  const all = [...known.signal, ...known.background];
  const named = samples.flatMap((name) => {
    if (all.includes(name)) return [name];
    if (name === "signal" || name === "background") return known[name];
    throw unknownName(`"${name}" is not listed as a signal or a background of this likelihood.`, name, all);
  });
  return [...new Set(named)];
}

function resolve(name: string, effect: Effect, path: KeyPath, known: ByRole<string[]>): Systematic[] {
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
  return samples.map((sample) => ({ name, sample, effect, path, flat: flatModifier(name, effect) }));
}

/** Each systematic on each of its samples. Those at fault are recorded as problems and left out. */
export async function planSystematics(
  { systematics = {} }: LikelihoodSettings,
  known: ByRole<string[]>,
  context: PlanContext,
): Promise<Systematic[]> {
  const planned: Systematic[] = [];
  for (const [name, effects] of Object.entries(systematics)) {
    for (const [index, effect] of effects.entries()) {
      const path = effects.length > 1 ? ["systematics", name, index] : ["systematics", name];
      for (const systematic of (await context.check(path, () => resolve(name, effect, path, known))) ?? []) {
        if (planned.some((other) => other.name === name && other.sample === systematic.sample)) {
          context.problem(path, `"${name}" has two effects on "${systematic.sample}". Keep one, or name them apart.`);
        }
        planned.push(systematic);
      }
    }
  }
  return planned;
}

export const withFlatSystematics = (region: Region, systematics: Systematic[]): Region =>
  mapTemplates(region, (template) =>
    withModifiers(
      template,
      systematics.flatMap(({ sample, flat }) => (flat && sample === template.name ? [flat] : [])),
    ),
  );
