import { parseCrossSectionFb } from "../../events/units.ts";
import { InputError } from "../../runtime/errors.ts";
import type { Dataset } from "../../samples/dataset.ts";
import { type Normalisation, SET_LUMINOSITY } from "../../samples/normalisation.ts";
import type { PlanContext } from "../card.ts";
import type { SampleSettings } from "./schema.ts";

export interface Part {
  name: string;
  normalisation: Normalisation;
}

const UNNORMALISED: Normalisation = { divisor: "none", unit: "nothing", scale: 1, shares: [] };

/** Enough digits for any result, and few enough that rounding in a common factor does not show in a key. */
const SHARE_DIGITS = 12;

function joined(parts: Part[]): Normalisation {
  const all = parts.map((part) => part.normalisation);
  const lacking = parts.find((part) => part.normalisation.unit !== "events");
  if (lacking && all.some(({ unit }) => unit !== all[0].unit)) {
    const remedy =
      lacking.normalisation.unit === "femtobarns" ? SET_LUMINOSITY : "Give it a yield, a cross_section or a weight.";
    throw new InputError(`Sample "${lacking.name}" has no normalisation, but is joined to one that has. ${remedy}`);
  }
  const scale = Math.max(...all.map((part) => part.scale));
  const shares = all.map((part) => Number((part.scale / scale).toPrecision(SHARE_DIGITS)));
  return { divisor: "none", unit: all[0].unit, scale, shares };
}

/** What the events bring with them. */
async function inherited(origin: Dataset | Part[], context: PlanContext): Promise<Normalisation> {
  if (Array.isArray(origin)) return (await context.check(["from"], () => joined(origin))) ?? UNNORMALISED;
  if (!origin.nominalWeight) return UNNORMALISED;
  const { invFb } = context.luminosity();
  return { ...UNNORMALISED, unit: invFb === undefined ? "femtobarns" : "events", scale: invFb ?? 1 };
}

function byCrossSection(text: string, context: PlanContext): Omit<Normalisation, "shares"> {
  const statedFb = parseCrossSectionFb(text);
  const { invFb } = context.luminosity();
  if (invFb === undefined) throw new InputError(`A cross_section needs the luminosity. ${SET_LUMINOSITY}`);
  return { divisor: "before", unit: "events", scale: statedFb * invFb, statedFb };
}

async function stated(settings: SampleSettings, given: Normalisation, context: PlanContext): Promise<Normalisation> {
  const { shares } = given;
  if (settings.cross_section !== undefined) {
    if (settings.yield !== undefined) context.problem(["yield"], "Give either a yield or a cross_section, not both.");
    const own = await context.check(["cross_section"], () => byCrossSection(String(settings.cross_section), context));
    return { ...(own ?? { ...given, unit: "events" }), shares };
  }
  if (settings.yield !== undefined) {
    return { divisor: "after", unit: "events", scale: settings.yield * context.luminosity().scale, shares };
  }
  if (settings.weight === undefined || given.unit !== "nothing") return given;
  return { ...given, unit: "events", scale: context.luminosity().scale };
}

export async function planNormalisation(
  settings: SampleSettings,
  origin: Dataset | Part[],
  context: PlanContext,
): Promise<Normalisation> {
  const normalisation = await stated(settings, await inherited(origin, context), context);
  const { k_factor: factor } = settings;
  if (factor === undefined) return normalisation;
  const { divisor, unit, scale } = normalisation;
  if (divisor === "after") context.problem(["k_factor"], "A yield is final. Multiply it, and remove the k_factor.");
  if (unit === "nothing") context.problem(["k_factor"], "A k_factor multiplies a cross-section. Add cross_section.");
  return { ...normalisation, kFactor: factor, scale: scale * factor };
}
