import { InputError, type KeyPath } from "../../runtime/errors.ts";
import type { Sample, Shifts } from "../../samples/sample.ts";
import type { Modifier } from "../../statistics/model.ts";
import { mapTemplates, type Region, withModifiers } from "../region.ts";
import type { SetRule } from "./weight-sets.ts";

/** At +1σ and at −1σ, which by default mirrors it. */
export interface UpAndDown<End> {
  up: End;
  down?: End;
}

/** Alternative weights, whose spread is taken of their templates. */
export interface WeightSet extends SetRule {
  /** Expressions that each give a factor on the event's weight, or a list of factors. */
  factors: string[];
  /** That of the member which the others deviate from, where it is not 1. */
  centralFactor?: string;
}

/** Exactly one of these, with or without `shapeOnly`. */
export interface Effect {
  /** A log-normal uncertainty on the yield, as a fraction. */
  rate?: number;
  /** Expressions that multiply each event's weight. */
  factor?: UpAndDown<string>;
  shift?: UpAndDown<Shifts>;
  replace?: UpAndDown<Sample>;
  free?: true;
  /** Its expressions are those of one sample. */
  set?: WeightSet;
  /** Whether each varied template is scaled to the nominal total. */
  shapeOnly?: boolean;
}

/** What one nuisance parameter does to one sample. */
export interface Systematic {
  name: string;
  sample: string;
  effect: Effect;
  /** Where it is written, for messages. */
  path: KeyPath;
  /** Present if the effect is one factor on the whole yield, and so needs no events. */
  flat?: Modifier;
}

export function flatModifier(name: string, { rate, factor, free }: Effect): Modifier | undefined {
  if (free) return { name, type: "normfactor" };
  if (rate !== undefined) return { name, type: "normsys", up: 1 + rate, down: 1 / (1 + rate) };
  if (!factor) return undefined;
  const up = Number(factor.up);
  const down = factor.down === undefined ? 1 / up : Number(factor.down);
  if (Number.isNaN(up) || Number.isNaN(down)) return undefined;
  if (up > 0 && down > 0) return { name, type: "normsys", up, down };
  throw new InputError(`The factors of "${name}" multiply a yield, so they must be above zero: 0.95 is 5% less.`);
}

export const withFlatSystematics = (region: Region, systematics: Systematic[]): Region =>
  mapTemplates(region, (template) =>
    withModifiers(
      template,
      systematics.flatMap(({ sample, flat }) => (flat && sample === template.name ? [flat] : [])),
    ),
  );
