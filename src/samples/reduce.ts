// A pass over a sample's events, block by block, for work that needs only sums of them.
import { numbersColumn, offsetsOf } from "../events/build-columns.ts";
import type { Column, Numbers } from "../events/columns.ts";
import { compileNumbers } from "../events/expressions/compile.ts";
import { callFormula, type Formula } from "../events/expressions/formula.ts";
import { reduceEvents } from "../events/reduce-events.ts";
import { PartReduction, type Reducer, slicePiece } from "../events/reducer.ts";
import { sum } from "../numerics/vectors.ts";
import type { Work } from "../runtime/work.ts";
import type { SampleDefinition } from "./definition.ts";
import { badShiftedWeight, eventsAfterCut, loadEvents, requireShiftedEvents, typicalWeightOf } from "./load.ts";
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

async function keptColumn(reader: SelectionReader, formula: Formula): Promise<Column> {
  const [values, lengths] = await Promise.all(withLengths(formula).map((one) => reader.values(one)));
  const items = numbersColumn(values);
  return lengths ? { kind: "lists", offsets: offsetsOf(Array.from(lengths, (length) => length || 0)), items } : items;
}

/** From whole columns, which stay in memory for the next card. The blocks are those that the files would give. */
async function fromColumns<Input, Sums>(plan: Plan<Input, Sums>, work: Work): Promise<Sums[]> {
  const { definition, reducer, input, formulas, attached } = plan;
  const read = [];
  for (const [member, selection] of definition.selections.entries()) {
    const reader = new SelectionReader(selection, work);
    const columns = Promise.all(formulas[member].map((formula) => keptColumn(reader, formula)));
    read.push(await Promise.all([reader.identities(), columns, selection.weight && reader.values(selection.weight)]));
  }
  const all = (await loadEvents(definition, [], work)).weights as Float64Array;
  const totals: Sums[] = [];
  let first = 0;
  for (const [member, [{ ids, counts }, columns]] of read.entries()) {
    const events = { ids, columns, weights: all.subarray(first) };
    let [total, start] = [reducer.start(input), 0];
    for (const count of counts.flat()) {
      const own = attached.map((values) => values.subarray(first + start));
      const part = new PartReduction(reducer, input, member, own);
      await part.take(slicePiece(events, start, start + count));
      total = reducer.merge(total, await part.finish());
      start += count;
    }
    totals.push(total);
    first += ids.length;
  }
  return totals;
}

async function fromFiles<Input, Sums>(plan: Plan<Input, Sums>, weighing: Weighing, work: Work): Promise<Sums[]> {
  const { definition, reducer, input, formulas, attached } = plan;
  const { selections, name } = definition;
  const countsOf = (selection: Selection, member: number): Promise<number[]> =>
    partCountsOf(selection, eventsAfterCut(weighing)[member], work);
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
  const events = sum(eventsAfterCut(weighing));
  const isSmall = weighing.selections.every(({ selection }, at) => keepsReduced(selection, events, formulas[at]));
  const totals = await (isSmall ? fromColumns(plan, work) : fromFiles(plan, weighing, work));
  return totals.reduce((total, next) => reducer.merge(total, next));
}
