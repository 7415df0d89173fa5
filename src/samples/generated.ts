// What only generated events can do: give their true density, and be drawn again.
import type { Numbers } from "../events/columns.ts";
import { SLICE_ROWS } from "../events/expressions/evaluate.ts";
import type { Generator } from "../events/generators/generator.ts";
import { joinShared } from "../events/select-part.ts";
import { sharedArray } from "../runtime/shared-array.ts";
import type { Work } from "../runtime/work.ts";
import { type Dataset, generatedDataset } from "./dataset.ts";
import { assembleDefinition, type SampleDefinition } from "./definition.ts";
import logDensityTask, { type Term } from "./log-density.task.ts";
import { directly } from "./steps.ts";
import { afterCut, weigh } from "./weighing.ts";

const generatorOf = ({ origins }: Dataset): Generator => (origins[0] as { generator: Generator }).generator;

/** Under a cut or a weight, the normalisation is the sample's own sum of weights, so it agrees with the events. */
export async function logDensity(
  definition: SampleDefinition,
  points: readonly Numbers[],
  work: Work,
): Promise<Float64Array> {
  const weighing = await weigh(definition, work);
  const total = afterCut(definition, weighing).sum;
  const terms = weighing.selections.map(({ selection: { dataset, cuts, weight }, factors: [factor] }): Term => {
    const { shape, events } = generatorOf(dataset);
    return { selection: { cuts, weight }, shape, share: (factor * events) / total };
  });
  const out = sharedArray(Float64Array, points[0].length);
  const input = { terms, points: points.map((values) => joinShared([values])), out };
  await work.threads.map(logDensityTask, input, Math.ceil(out.length / SLICE_ROWS));
  return out;
}

/** The same sample with fresh draws from every generator, `factor` times as many. */
export function redrawn(definition: SampleDefinition, replica: number, factor: number): SampleDefinition {
  const { events: given } = definition;
  if (Array.isArray(given)) {
    return assembleDefinition({ ...definition, events: given.map((part) => redrawn(part, replica, factor)) }, directly);
  }
  const generator = generatorOf(given);
  const events = Math.max(1, Math.round(generator.events * factor));
  const fresh = { ...generator, events, stream: [...generator.stream, replica] };
  const multiplicity = (given.multiplicity * generator.events) / events;
  return assembleDefinition({ ...definition, events: generatedDataset(fresh, multiplicity) }, directly);
}
