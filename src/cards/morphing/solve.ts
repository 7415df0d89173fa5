import { dot, sum } from "../../numerics/vectors.ts";
import { couplingsAt } from "../../ratios/amounts.ts";
import { chooseAnchors } from "../../ratios/morphing/anchors.ts";
import { invert } from "../../ratios/morphing/basis.ts";
import { choosePair } from "../../ratios/morphing/choose-pair.ts";
import { requireClosure } from "../../ratios/morphing/closure.ts";
import { termValues } from "../../ratios/morphing/terms.ts";
import { type Morphing, morph } from "../../ratios/morphing/weights.ts";
import { groupBySharedEvents, type WeightedEvents } from "../../ratios/pools.ts";
import { spreadPoints, spreadToEdges } from "../../ratios/region.ts";
import { storedStep } from "../../runtime/step.ts";
import { requireSeparateSamples } from "../../samples/overlap.ts";
import type { Sample } from "../../samples/sample.ts";
import type { RunContext } from "../card.ts";
import { loadAll } from "../mixture/model.ts";
import type { Recipe } from "../mixture/product.ts";
import type { Layout } from "./layout.ts";

export interface Ingredients {
  layout: Layout;
  basis: Sample[];
  background: Sample[];
  features: string[];
}

export interface Solution {
  morphing: Morphing;
  /** Of the basis samples. */
  events: WeightedEvents[];
  sharesEvents: boolean;
  backgroundYield: number;
}

const storedPair = storedStep("cards/pair of bases", choosePair);

async function yieldsOf(samples: Sample[], run: RunContext): Promise<number[]> {
  const yields: number[] = [];
  for (const sample of samples) yields.push(await sample.expectedYield(run));
  return yields;
}

export async function solve({ layout, basis, background, features }: Ingredients, run: RunContext): Promise<Solution> {
  const { terms, points, slice, ranges } = layout;
  const events = await loadAll(basis, features, run);
  const yields = await yieldsOf(basis, run);
  await requireClosure({ terms, points, samples: basis, features }, run);
  await requireSeparateSamples(background, run);
  const errors = events.map(({ weights }, sample) => basis[sample].scale * Math.sqrt(dot(weights, weights)));
  const rows = points.map((point) => termValues(terms, point));
  const chosenPair = (): Promise<number[][]> => {
    const region = spreadPoints(ranges, ranges.length > 0 ? 100 : 1).map((at) =>
      termValues(terms, couplingsAt(slice, at)),
    );
    const search = { rows, region, yields: yields.map((own) => Number((own / sum(yields)).toPrecision(9))) };
    return storedPair(search, run);
  };
  const bases = (layout.bases === "auto" ? await chosenPair() : layout.bases).map((samples) => ({
    samples,
    inverse: invert(
      samples.map((sample) => rows[sample]),
      samples.map((sample) => errors[sample]),
    ),
  }));
  return {
    morphing: { terms, bases, yields },
    events,
    sharesEvents: groupBySharedEvents(events).length === 1,
    backgroundYield: sum(await yieldsOf(background, run)),
  };
}

/** The components are the basis samples, or anchors where those share their events, and then the background. */
export function recipeOf({ layout, basis, background }: Ingredients, solution: Solution): Recipe {
  const morphed =
    solution.sharesEvents && layout.ranges.length > 0 ? anchored(layout, solution) : asGiven(layout, solution);
  const factors = morphed.weights.map((weights) => [
    ...weights.map((weight, sample) => weight * basis[sample].scale),
    ...background.map(() => 0),
  ]);
  const rule = { kind: "morphing", morphing: morphed.morphing, slice: layout.slice } as const;
  if (background.length === 0) return { names: morphed.names, factors, rule: { ...rule, fixed: [] } };
  return {
    names: [...morphed.names, background.map(({ name }) => name).join(" + ")],
    factors: [...factors, [...basis.map(() => 0), ...background.map(({ scale }) => scale)]],
    rule: { ...rule, fixed: [solution.backgroundYield] },
  };
}

/** Components, the weights of the basis samples in each, and the morphing from those components. */
interface Morphed {
  names: string[];
  weights: number[][];
  morphing: Morphing;
}

const asGiven = ({ names }: Layout, { morphing }: Solution): Morphed => ({
  names,
  weights: names.map((name) => names.map((other) => Number(other === name))),
  morphing,
});

function anchored({ terms, slice, ranges }: Layout, solution: Solution): Morphed {
  const candidates = spreadToEdges(ranges, 200 * ranges.length).map((point) => couplingsAt(slice, point));
  const { points, morphing } = chooseAnchors(solution.morphing, candidates);
  const nameOf = (point: number[]): string =>
    slice.free.map((coupling) => `${terms.couplings[coupling]} = ${Number(point[coupling].toPrecision(3))}`).join(", ");
  return {
    names: points.map(nameOf),
    weights: points.map((point) => morph(solution.morphing, point).weights),
    morphing,
  };
}
