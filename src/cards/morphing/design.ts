import { compileScalar } from "../../events/expressions/scalar.ts";
import { requireSolvable } from "../../ratios/morphing/basis.ts";
import type { MorphingDesign } from "../../ratios/morphing/solve.ts";
import { type Couplings, isPolynomial, type Terms } from "../../ratios/morphing/terms.ts";
import { along, nearestToZero } from "../../ratios/region.ts";
import { InputError, type KeyPath, unknownName } from "../../runtime/errors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import type { PlanContext } from "../card.ts";
import type { MorphingSettings } from "./schema.ts";

/** Couplings by name, as written. */
export type WrittenPoint = Record<string, string | number>;

/** The points of a basis, by the name of each sample, and the key of the card that gives them. */
export interface WrittenBasis {
  key: "basis" | "points" | "reweighted";
  points: Record<string, WrittenPoint>;
}

export function couplingsOf({ couplings, basis, points, free, at }: MorphingSettings): Couplings {
  if (couplings) return couplings;
  const polynomial = [...new Set([free, at, ...Object.values(basis ?? points ?? {})].flatMap(Object.keys))];
  if (polynomial.length > 0) return { polynomial };
  throw new InputError("Name the coefficients in `free` or in `couplings`, as in `free: {cHW: [-1, 1]}`.");
}

/** Checks all that needs no events, and records each problem. */
export async function designOf(
  settings: MorphingSettings,
  terms: Terms,
  basis: WrittenBasis,
  context: PlanContext,
): Promise<MorphingDesign> {
  const { key } = basis;
  const names = Object.keys(basis.points);
  await context.at([key], () => requireWithinLimit(names.length, "components", "samples", "Use fewer."));
  const requireKnown = (path: KeyPath, values: object): void => {
    for (const name of Object.keys(values).filter((key) => !terms.couplings.includes(key))) {
      context.problem([...path, name], unknownName(`"${name}" is not among the couplings.`, name, terms.couplings));
    }
  };
  requireKnown(["free"], settings.free);
  requireKnown(["at"], settings.at);
  const points: number[][] = [];
  for (const [name, written] of Object.entries(basis.points)) {
    requireKnown([key, name], written);
    const read = (coupling: string): number => couplingOf(written, coupling, terms);
    points.push(await context.at([key, name], () => terms.couplings.map(read)));
  }
  await context.at([key], () => requireSolvable(terms, points, names));
  const point = await context.at(["at"], () =>
    terms.couplings.map((name) => reportedValue(settings, name, terms, points)),
  );
  const slice = { point, free: Object.keys(settings.free).map((name) => terms.couplings.indexOf(name)) };
  const { truncate } = settings;
  if (truncate !== undefined && !isPolynomial(terms)) {
    context.problem(["truncate"], "Only a `polynomial` has terms of several degrees. Remove `truncate`.");
  }
  const design = { terms, names, points, slice, ranges: Object.values(settings.free), truncate };
  return { ...design, bases: await context.at(["blend"], () => basesOf(settings.blend, design)) };
}

function couplingOf(written: WrittenPoint, coupling: string, terms: Terms): number {
  if (!Object.hasOwn(written, coupling)) {
    if (isPolynomial(terms)) return 0;
    throw new InputError(`Give this sample's value of "${coupling}", even if it is 0.`);
  }
  const value = compileScalar(String(written[coupling]), [])([]);
  if (!Number.isFinite(value)) throw new InputError(`"${coupling}" must be a finite number, and is ${value}.`);
  return value;
}

/** A coupling's value in `at`, or what it must be if that leaves it out. */
function reportedValue({ at, free }: MorphingSettings, name: string, terms: Terms, points: number[][]): number {
  if (Object.hasOwn(at, name)) return at[name];
  if (Object.hasOwn(free, name)) return isPolynomial(terms) ? nearestToZero([free[name]])[0] : along(free[name], 0.5);
  if (isPolynomial(terms)) return 0;
  const values = new Set(points.map((point) => point[terms.couplings.indexOf(name)]));
  if (values.size === 1) return [...values][0];
  throw new InputError(`The coupling "${name}" needs a value in \`at\` or a range in \`free\`.`);
}

function basesOf(
  blend: MorphingSettings["blend"],
  { terms, names, points }: Omit<MorphingDesign, "bases">,
): MorphingDesign["bases"] {
  if (blend === undefined) return [[...names.keys()]];
  if (names.length === terms.powers.length) {
    throw new InputError(`Two bases need more than the ${names.length} samples of one. Add some, or remove \`blend\`.`);
  }
  if (blend === "auto") return blend;
  return blend.map((members) => {
    const stranger = members.find((name) => !names.includes(name));
    if (stranger !== undefined) throw unknownName(`"${stranger}" is not in \`basis\`.`, stranger, names);
    const samples = members.map((name) => names.indexOf(name));
    const own = samples.map((sample) => points[sample]);
    requireSolvable(terms, own, members);
    return samples;
  });
}
