// A pass over a sample's events, block by block, for work that needs only sums of them.
import { offsetsOf } from "../events/build-columns.ts";
import type { Numbers } from "../events/columns.ts";
import { compileNumbers } from "../events/expressions/compile.ts";
import { callFormula, type Formula } from "../events/expressions/formula.ts";
import { reduceEvents } from "../events/reduce-events.ts";
import type { Reducer } from "../events/reducer.ts";
import { sum } from "../numerics/vectors.ts";
import { inOrderOfIndex } from "../runtime/task.ts";
import type { Work } from "../runtime/work.ts";
import type { SampleDefinition } from "./definition.ts";
import { badShiftedWeight, loadEvents, requireShiftedEvents, roughCountsOf, typicalWeightOf } from "./load.ts";
import reduceKeptTask, { type KeptPart } from "./reduce-kept.task.ts";
import { scopeOf } from "./scope.ts";
import type { Selection } from "./selection.ts";
import { keepsReduced, partCountsOf, SelectionReader } from "./selection-reader.ts";
import { type Weighing, weigh } from "./weighing.ts";

/** What a reducer is given of each event. */
export interface Asked {
  /** Each gives a number, or a list of numbers, for each event. */
  expressions: readonly string[];
  /** Shared arrays with a number for each event, in the order in which the events are loaded. */
  attached?: Numbers[];
}

interface Plan<Input, Sums> {
  definition: SampleDefinition;
  reducer: Reducer<Input, Sums>;
  input: Input;
  /** Those of each selection. */
  formulas: Formula[][];
  attached: Numbers[];
}

/** The formulas whose values make up one that may give lists. */
export const withLengths = (formula: Formula): Formula[] =>
  formula.type.list ? [formula, callFormula("len", [formula], "the length of a list")] : [formula];

/** Cuts a whole column into the pieces of consecutive parts. */
function piecesOf([values, lengths]: Numbers[], starts: Uint32Array): KeptPart["columns"] {
  let item = 0;
  return Array.from(starts.subarray(1), (end, part) => {
    if (!lengths) return { values: values.subarray(starts[part], end) };
    const first = item;
    for (let event = starts[part]; event < end; event++) item += lengths[event] | 0;
    return { values: values.subarray(first, item), lengths: lengths.subarray(starts[part], end) };
  });
}

/** Fewer are summed before another thread has started. */
const EVENTS_FOR_A_THREAD = 2 ** 18;

/** From whole columns, which stay in memory for the next card. The blocks are those that the files would give. */
async function fromColumns<Input, Sums>(plan: Plan<Input, Sums>, work: Work): Promise<Sums[]> {
  const { definition, reducer, input, formulas, attached } = plan;
  const read = [];
  for (const [member, selection] of definition.selections.entries()) {
    const reader = new SelectionReader(selection, work);
    const valuesOf = (formula: Formula) => Promise.all(withLengths(formula).map((one) => reader.values(one)));
    const columns = Promise.all(formulas[member].map(valuesOf));
    read.push(await Promise.all([reader.identities(), columns, selection.weight && reader.values(selection.weight)]));
  }
  const weights = (await loadEvents(definition, [], work)).weights as Float64Array;
  let first = 0;
  const parts = read.flatMap(([{ ids, counts }, columns], member) => {
    const starts = offsetsOf(counts.flat());
    const pieces = columns.map((column) => piecesOf(column, starts));
    return Array.from(starts.subarray(1), (end, part): KeptPart => {
      const start = first;
      first += end - starts[part];
      return {
        member,
        weights: weights.subarray(start, first),
        ids: ids.subarray(starts[part], end),
        columns: pieces.map((own) => own[part]),
        attached: attached.map((values) => values.subarray(start, first)),
      };
    });
  });
  const totals = read.map(() => reducer.start(input));
  await work.threads.map(reduceKeptTask, { reducer: reducer.name, input, parts }, parts.length, {
    mostThreads: Math.ceil((weights.length + 1) / EVENTS_FOR_A_THREAD),
    onNote: inOrderOfIndex((sums, index) => {
      totals[parts[index].member] = reducer.merge(totals[parts[index].member], sums as Sums);
    }),
  });
  return totals;
}

async function fromFiles<Input, Sums>(plan: Plan<Input, Sums>, weighing: Weighing, work: Work): Promise<Sums[]> {
  const { definition, reducer, input, formulas, attached } = plan;
  const { selections, name } = definition;
  const countsOf = (selection: Selection, member: number): Promise<number[]> =>
    partCountsOf(selection, roughCountsOf(definition, weighing)[member], work);
  const counts = attached.length > 0 ? await Promise.all(selections.map(countsOf)) : [];
  const reduced = await Promise.all(
    selections.map(({ dataset, cuts, weight, sample }, member) => {
      const first = sum(counts.slice(0, member).map((own) => sum(own)));
      const reduction = {
        ...{ reducer: reducer.name, input, cuts, weight, member, attached, values: formulas[member] },
        factors: weighing.selections[member].factors,
        typicalWeight: typicalWeightOf(definition, weighing),
        badWeight: badShiftedWeight(name),
        starts: Array.from(offsetsOf(counts[member] ?? []), (start) => first + start),
      };
      return reduceEvents(dataset.origins, reduction, work, `Reading ${sample}`);
    }),
  );
  requireShiftedEvents(definition, sum(reduced.map(({ count }) => count)));
  return reduced.map(({ sums }) => sums as Sums);
}

export async function reduceSample<Input, Sums>(
  definition: SampleDefinition,
  reducer: Reducer<Input, Sums>,
  input: Input,
  { expressions, attached = [] }: Asked,
  work: Work,
): Promise<Sums> {
  const { selections } = definition;
  const weighing = await weigh(definition, work);
  const formulas = selections.map((selection) => expressions.map((text) => compileNumbers(text, scopeOf(selection))));
  const plan = { definition, reducer, input, formulas, attached };
  const events = sum(roughCountsOf(definition, weighing));
  const isSmall = weighing.selections.every(({ selection }, at) => keepsReduced(selection, events, formulas[at]));
  const totals = await (isSmall ? fromColumns(plan, work) : fromFiles(plan, weighing, work));
  return totals.reduce((total, next) => reducer.merge(total, next));
}
