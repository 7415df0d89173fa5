import type { Numbers } from "../../events/columns.ts";
import { InputError } from "../../runtime/errors.ts";
import type { Sample, Shifts } from "../../samples/sample.ts";
import type { WeightedScores } from "../../statistics/densities/tally.ts";
import type { RunContext } from "../card.ts";
import type { Classifier } from "../classifier/product.ts";

/** A sample as a likelihood sees it: selected, perhaps varied, and in units of its class's scale. */
export interface View {
  sample: Sample;
  scale: number;
  cut?: string;
  factor?: string;
  shifts?: Shifts;
}

/** All that a view's events and weights depend on. */
export const viewKey = ({ sample, ...rest }: View): unknown => [sample.name, sample.shapeKey, rest];

export function checkView({ sample, factor, shifts }: View, classifier: Classifier): void {
  classifier.checkSample(sample);
  if (factor !== undefined) sample.checkExpression(factor);
  if (shifts) sample.checkShifts(shifts);
}

/** The weights, times the factor, and 0 for the events that fail the cut. A missing value fails it. */
export async function viewWeights(view: View, weights: Numbers, run: RunContext): Promise<Numbers> {
  const { sample, cut, factor, shifts } = view;
  if (cut === undefined && factor === undefined) return weights;
  const valuesOf = async (expression?: string): Promise<Numbers | undefined> =>
    expression === undefined ? undefined : (await sample.load([expression], run, shifts)).values[0];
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

export async function scoreView(view: View, classifier: Classifier, run: RunContext): Promise<WeightedScores> {
  const { logits, weights } = await classifier.score(view.sample, run, view.shifts);
  return { logits, weights: await viewWeights(view, weights, run), scale: view.scale };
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
