import { InputError } from "../runtime/errors.ts";
import { defineTask } from "../runtime/task.ts";
import type { Batch, Numbers } from "./columns.ts";
import { Evaluator, inSlices, sliceRowsFor } from "./expressions/evaluate.ts";
import { columnFormulasIn, type Formula } from "./expressions/formula.ts";
import type { EventFile } from "./formats/format.ts";
import { type EventPiece, PartReduction, reducerNamed } from "./reducer.ts";
import { slicesOf } from "./rows.ts";
import { lastingColumn } from "./scratch.ts";
import { batchesOf, claimParts, idsOf, type PartList, saltOf } from "./select-part.ts";

/** One reducer's use of a pass over some files, as plain data. */
export interface Reduction {
  reducer: string;
  input: unknown;
  cuts: Formula[];
  values: Formula[];
  weight?: Formula;
  /** What each origin's weights are multiplied by. */
  factors: number[];
  /** If this is given, the weights are then divided by it and rounded to single precision. */
  typicalWeight?: number;
  /** The message for a weight that is missing or infinite. */
  badWeight: string;
  member: number;
  attached: Numbers[];
  /** For each part, the place of its first event in the attached arrays. */
  starts: number[];
}

export interface ReductionJob extends PartList {
  reductions: Reduction[];
}

/** For each reduction, its sums over one part and the number of events in them. */
export type PartSums = { sums: unknown; count: number }[];

function weightsOf(passed: Evaluator, { weight, typicalWeight, badWeight }: Reduction, factor: number): Float64Array {
  const weights = new Float64Array(passed.rows);
  if (weight) weights.set(passed.numbers(weight));
  else weights.fill(1);
  for (let event = 0; event < weights.length; event++) {
    weights[event] *= factor;
    if (typicalWeight !== undefined) weights[event] = Math.fround(weights[event] / typicalWeight);
    if (!Number.isFinite(weights[event])) throw new InputError(badWeight);
  }
  return weights;
}

/** Reductions with the same cuts share an evaluator, and so all that their formulas have in common. */
function passingEach(slice: Batch, reductions: Reduction[]): Evaluator[] {
  const known = new Map<string, Evaluator>();
  const all = new Evaluator(slice);
  return reductions.map(({ cuts }) => {
    let [passed, key] = [all, ""];
    for (const cut of cuts) {
      key += cut.key;
      passed = known.get(key) ?? passed.where(cut);
      known.set(key, passed);
    }
    return passed;
  });
}

async function reducePart(file: EventFile, index: number, { reductions, parts, origins }: ReductionJob) {
  const { origin, part } = parts[index];
  const formulas = reductions.flatMap(({ cuts, values, weight }) => [...cuts, ...values, ...(weight ? [weight] : [])]);
  const [salt, sliceRows] = [saltOf(origins[origin].key, part), sliceRowsFor(formulas)];
  const running = await Promise.all(
    reductions.map(async ({ reducer, input, member, attached, starts }) => {
      const own = attached.map((values) => values.subarray(starts[index]));
      return new PartReduction(await reducerNamed(reducer), input, member, own);
    }),
  );
  const counts = reductions.map(() => 0);
  const computed: EventPiece[][] = [];
  let firstRow = 0;
  const compute = (slice: Batch): void => {
    const ids = new Map<Evaluator, Uint32Array>();
    const pieces = passingEach(slice, reductions).map((passed, at): EventPiece => {
      const reduction = reductions[at];
      if (!ids.has(passed)) ids.set(passed, idsOf(passed, firstRow, salt));
      return {
        weights: weightsOf(passed, reduction, reduction.factors[origin]),
        ids: ids.get(passed) as Uint32Array,
        columns: reduction.values.map((formula) => lastingColumn(passed.column(formula))),
      };
    });
    computed.push(pieces);
    firstRow += slice.rows;
  };
  for await (const batch of batchesOf(file, part, columnFormulasIn(formulas))) {
    for (const slice of slicesOf(batch, sliceRows)) {
      inSlices(slice, sliceRows, compute);
      for (const pieces of computed.splice(0)) {
        for (const [at, piece] of pieces.entries()) {
          counts[at] += piece.ids.length;
          await running[at].take(piece);
        }
      }
    }
  }
  return Promise.all(running.map(async (one, at) => ({ sums: await one.finish(), count: counts[at] })));
}

export default defineTask<ReductionJob, void, { index: number; found: PartSums }>(
  "reduce-events",
  (job, _thread, send) =>
    claimParts(job, async (file, index) => send({ index, found: await reducePart(file, index, job) })),
);
