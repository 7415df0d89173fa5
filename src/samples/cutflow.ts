// The cutflows of several samples side by side, through every sample that their events have passed.
import { InputError } from "../runtime/errors.ts";
import type { Work } from "../runtime/work.ts";
import type { SampleDefinition } from "./definition.ts";
import type { Count } from "./result.ts";
import type { Selection } from "./selection.ts";
import { firstStepOf } from "./sum-of-weights.ts";
import { partsOf, requireSettled, totalAt, weigh } from "./weighing.ts";

/** A label that a selection uses twice is numbered. */
function labelsOf({ stages }: Selection): string[] {
  const written = stages.flatMap(({ cuts }) => cuts.map(({ label }) => label));
  return written.map((label, index) => {
    const earlier = written.slice(0, index).filter((other) => other === label).length;
    return earlier > 0 ? `${label} (${earlier + 1})` : label;
  });
}

/** Every cut of these samples once, in an order that agrees with that of each. Cuts are matched by their labels. */
export function commonSteps(samples: SampleDefinition[]): string[] {
  let waiting = samples.flatMap(({ selections }) => selections.map(labelsOf));
  const steps: string[] = [];
  for (;;) {
    waiting = waiting.filter(({ length }) => length > 0);
    if (waiting.length === 0) return steps;
    const heads = waiting.map(([first]) => first);
    const next = heads.find((label) => waiting.every((labels) => labels.indexOf(label) <= 0));
    if (next === undefined) {
      const names = [...new Set(heads)].map((label) => `"${label}"`).join(" and ");
      throw new InputError(`The samples apply ${names} in different orders. Give them one selection.`);
    }
    steps.push(next);
    waiting = waiting.map((labels) => labels.filter((label) => label !== next));
  }
}

/** The name of the row before the first cut. */
export async function commonStart(samples: SampleDefinition[], work: Work): Promise<string> {
  const weighings = await Promise.all(samples.map((definition) => weigh(definition, work)));
  return firstStepOf(weighings.flatMap(({ selections }) => selections));
}

export interface ProcessCutflow {
  name: string;
  /** Before the first step, and after each. A step that the process does not take leaves its count as it was. */
  counts: Count[];
}

/** The cutflow of a whole sample, and that of each sample that it joins. */
export async function cutflowOf(
  definition: SampleDefinition,
  steps: string[],
  work: Work,
): Promise<ProcessCutflow & { parts: ProcessCutflow[] }> {
  const weighing = await weigh(definition, work);
  await requireSettled(definition, weighing);
  const { unit, scale } = definition.normalisation;
  const countsOf = (selections: typeof weighing.selections): Count[] =>
    Array.from({ length: steps.length + 1 }, (_, row) => {
      const done = steps.slice(0, row);
      const taken = (selection: Selection): number =>
        labelsOf(selection).filter((label) => done.includes(label)).length;
      const { events, sum, error } = totalAt({ selections }, taken);
      return unit === "events"
        ? { events, yield: scale * sum, yield_error: scale * error }
        : { events, yield: null, yield_error: null };
    });
  // A sample that only cuts another further is made of that one's parts.
  let whole = definition;
  while (Array.isArray(whole.events) && whole.events.length === 1) [whole] = whole.events;
  const parts = partsOf(whole, weighing).map(({ name, selections }) => ({ name, counts: countsOf(selections) }));
  return { name: definition.name, counts: countsOf(weighing.selections), parts };
}
