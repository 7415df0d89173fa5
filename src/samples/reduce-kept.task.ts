import { numbersColumn } from "../events/build-columns.ts";
import type { Column, Numbers } from "../events/columns.ts";
import { PartReduction, reducerNamed } from "../events/reducer.ts";
import { defineTask } from "../runtime/task.ts";

/** The events of one part of a file, as views of whole columns in shared memory. */
export interface KeptPart {
  member: number;
  weights: Float64Array;
  ids: Uint32Array;
  /** A missing list has the length NaN. */
  columns: { values: Numbers; lengths?: Numbers }[];
  attached: Numbers[];
}

function columnOf({ values, lengths }: KeptPart["columns"][number]): Column {
  if (!lengths) return numbersColumn(values);
  const offsets = new Uint32Array(lengths.length + 1);
  for (let row = 0; row < lengths.length; row++) offsets[row + 1] = offsets[row] + (lengths[row] | 0);
  return { kind: "lists", offsets, items: numbersColumn(values) };
}

export default defineTask<{ reducer: string; input: unknown; parts: KeptPart[] }, void, unknown>(
  "reduce-kept",
  async ({ reducer, input, parts }, index, send) => {
    const { member, weights, ids, columns, attached } = parts[index];
    const reduction = new PartReduction([
      { reducer: await reducerNamed(reducer), input, member, attached, columns: [...columns.keys()] },
    ]);
    await reduction.take({ weights, ids, columns: columns.map(columnOf) });
    send((await reduction.finish())[0]);
  },
);
