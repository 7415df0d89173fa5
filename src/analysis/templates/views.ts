import type { Numbers } from "../../events/columns.ts";
import { InputError } from "../../runtime/errors.ts";
import { withKey } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import type { Sample, Shifts } from "../../samples/sample.ts";

/** A sample with no way to its yield, so that a step which is keyed by its shape cannot depend on that. */
export type UnscaledSample = Omit<Sample, "scale" | "expectedYield" | "crossSectionFb" | "weightScale">;

export function unscaled(sample: Sample): UnscaledSample {
  const { scale: _scale, expectedYield: _yield, crossSectionFb: _crossSection, weightScale: _own, ...shape } = sample;
  const members = sample.definition.selections.map((selection) => selection.sample);
  return withKey("analysis/unscaled sample", [sample.name, members, sample.shapeKey], shape);
}

/** A sample as a likelihood sees it: selected, perhaps varied, and in some unit. It can be a stored step's argument. */
export interface View {
  sample: UnscaledSample;
  scale: number;
  cut?: string;
  factor?: string;
  shifts?: Shifts;
}

/** The weights, times the factor, and 0 for the events that fail the cut. A missing value fails it. */
export async function viewWeights(view: View, weights: Numbers, work: Work): Promise<Numbers> {
  const { sample, cut, factor, shifts } = view;
  if (cut === undefined && factor === undefined) return weights;
  const valuesOf = async (expression?: string): Promise<Numbers | undefined> =>
    expression === undefined ? undefined : (await sample.load([expression], work, shifts)).values[0];
  const [passes, factors] = [await valuesOf(cut), await valuesOf(factor)];
  const varied = new Float64Array(weights.length);
  for (let event = 0; event < varied.length; event++) {
    if ((passes && !passes[event]) || weights[event] === 0) continue;
    varied[event] = weights[event] * (factors ? factors[event] : 1);
    if (Number.isFinite(varied[event])) continue;
    throw new InputError(
      `The factor "${factor}" is ${factors?.[event]} for event ${event + 1} of sample "${sample.name}". ` +
        "It must be a finite number for every event.",
    );
  }
  return varied;
}

/** Maps one item after another, as each may use all the threads and much memory. */
export async function inTurn<Item, Value>(
  items: readonly Item[],
  map: (item: Item) => Promise<Value>,
): Promise<Value[]> {
  const values: Value[] = [];
  for (const item of items) values.push(await map(item));
  return values;
}
