import { addScaled } from "../../numerics/vectors.ts";
import { LOTS, lotOf, type Pool } from "../pools.ts";
import { sumByCell, type Templates, templatesOf } from "./templates.ts";

/** With 256 cells, a cell of a group then still has a place among 16-bit integers. */
export const MOST_HALVINGS = 127;

/** 1 if an odd number of bits is set. */
const parity = (bits: number): number => (bits === 0 ? 0 : (bits & 1) ^ parity(bits >> 1));

/**
 * The templates of both halves of the events, for each of some halvings. The events are dealt once into random groups,
 * and a row of a Hadamard matrix puts each group on a side, as in balanced repeated replication. So each halving is
 * wholly random, any two are independent, and all together cost one pass over the events.
 */
export function halvedTemplates(
  pools: readonly Pool[],
  cells: readonly Int16Array[],
  cellCount: number,
  halvings: number,
): Templates[][] {
  const groups = 2 ** Math.ceil(Math.log2(halvings + 1));
  const places = pools.map(({ ids }, pool) => placesOf(ids, cells[pool], cellCount, groups));
  const tables = new Map<Float64Array, Map<Float64Array | undefined, Float64Array>>();
  const byGroupAndCell = (pool: number, weights: Float64Array, others?: Float64Array): Float64Array => {
    const known = tables.get(weights) ?? new Map();
    const table = known.get(others) ?? sumByCell(places[pool], groups * cellCount, weights, others);
    tables.set(weights, known.set(others, table));
    return table;
  };
  const half = (row: number, side: number): Templates => {
    const own = Array.from({ length: groups }, (_, group) => group).filter((group) => parity(group & row) === side);
    return templatesOf(pools, cellCount, (pool, weights, others) => {
      const [table, sums] = [byGroupAndCell(pool, weights, others), new Float64Array(cellCount)];
      for (const group of own) addScaled(sums, 1, table.subarray(group * cellCount));
      return sums;
    });
  };
  return Array.from({ length: halvings }, (_, halving) => [half(halving + 1, 0), half(halving + 1, 1)]);
}

function placesOf(ids: Uint32Array, cells: Int16Array, cellCount: number, groups: number): Int16Array {
  const places = new Int16Array(ids.length);
  for (let event = 0; event < ids.length; event++) {
    places[event] = ((groups * lotOf(ids[event], LOTS.halving)) | 0) * cellCount + cells[event];
  }
  return places;
}
