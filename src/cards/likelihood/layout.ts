import type { KeyPath } from "../../runtime/errors.ts";
import type { Sample } from "../../samples/sample.ts";
import type { ByRole, Role } from "../../statistics/densities/grid.ts";
import type { PlanContext } from "../card.ts";
import type { Classifier } from "../classifier/product.ts";
import type { LikelihoodSettings } from "./schema.ts";
import type { Systematic } from "./systematics.ts";
import { checkView, type View, viewKey } from "./views.ts";

export interface VariedViews {
  name: string;
  path: KeyPath;
  up: View;
  down?: View;
}

export interface ProcessViews {
  nominal: View;
  variations: VariedViews[];
}

/**
 * Every set of events behind a classifier's likelihood. Scales are relative to the largest of their class, so what is
 * computed from a layout outlives a change of luminosity or of either total yield.
 */
export interface Layout extends ByRole<ProcessViews[]> {
  /** The factors from the views' scales to expected events. */
  units: ByRole<number>;
  observed?: View;
}

/** Rounded, so that scaling two samples alike leaves their ratio the same to the last bit. */
const relativeScale = ({ scale }: Sample, unit: number): number =>
  unit > 0 ? Number((scale / unit).toPrecision(12)) : 1;

function varied(nominal: View, { name, path, effect }: Systematic, unit: number, context: PlanContext): VariedViews {
  const viewAt = (end: "up" | "down"): View => {
    const replacement = effect.replace?.[end];
    if (replacement === undefined) return { ...nominal, factor: effect.factor?.[end], shifts: effect.shift?.[end] };
    const sample = context.input<Sample>(replacement);
    return { ...nominal, sample, scale: relativeScale(sample, unit) };
  };
  const hasDown = (effect.factor ?? effect.shift ?? effect.replace)?.down !== undefined;
  return { name, path, up: viewAt("up"), down: hasDown ? viewAt("down") : undefined };
}

export function layOut(
  classifier: Classifier,
  { cut, observed }: LikelihoodSettings,
  systematics: Systematic[],
  context: PlanContext,
): Layout {
  const unitOf = (role: Role): number => Math.max(...classifier[role].map(({ scale }) => Math.abs(scale)));
  const units = { signal: unitOf("signal"), background: unitOf("background") };
  const processesOf = (role: Role): ProcessViews[] =>
    classifier[role].map((sample) => {
      const nominal = { sample, scale: relativeScale(sample, units[role]), cut };
      const own = systematics.filter((systematic) => systematic.sample === sample.name && !systematic.flat);
      return { nominal, variations: own.map((systematic) => varied(nominal, systematic, units[role], context)) };
    });
  const data = observed === undefined ? undefined : context.input<Sample>(observed);
  return {
    units,
    signal: processesOf("signal"),
    background: processesOf("background"),
    observed: data && { sample: data, scale: data.scale, cut },
  };
}

/** Each simulated view, with the key of the card that asks for it. */
export const simulatedViews = ({ signal, background }: Layout): { view: View; path: KeyPath }[] =>
  [...signal, ...background].flatMap(({ nominal, variations }) => [
    { view: nominal, path: ["classifier"] },
    ...variations.flatMap(({ up, down, path }) => (down ? [up, down] : [up]).map((view) => ({ view, path }))),
  ]);

export const layoutKey = (layout: Layout): unknown => [
  layout.signal.length,
  simulatedViews(layout).map(({ view, path }) => [path, viewKey(view)]),
  layout.observed && viewKey(layout.observed),
];

export async function checkLayout(layout: Layout, classifier: Classifier, context: PlanContext): Promise<void> {
  const checkUse = async (view: View, path: KeyPath): Promise<void> => {
    const { sample, cut } = view;
    await context.check(path, () => checkView(view, classifier));
    if (cut !== undefined) await context.check(["cut"], () => sample.checkExpression(cut));
  };
  for (const { view, path } of simulatedViews(layout)) {
    await context.check(path, () => view.sample.requireNormalised());
    await checkUse(view, path);
  }
  if (layout.observed) await checkUse(layout.observed, ["observed"]);
}
