/** How many of the 16 floats at `edges` are at most the value, which fills the vector. */
function countAtMost(edges: usize, value: v128): usize {
  const low = i16x8.narrow_i32x4_s(f32x4.le(v128.load(edges), value), f32x4.le(v128.load(edges, 16), value));
  const high = i16x8.narrow_i32x4_s(f32x4.le(v128.load(edges, 32), value), f32x4.le(v128.load(edges, 48), value));
  return popcnt(i8x16.bitmask(i8x16.narrow_i16x8_s(low, high)));
}

/**
 * A value's bin is the number of edges that it reaches. `edges` has 256 floats, which rise from -Infinity and end
 * with at least one NaN, and then every 16th of them again, so that the search takes two steps.
 */
export function findBins(values: usize, count: usize, edges: usize, bins: usize): void {
  for (let row: usize = 0; row < count; row++) {
    const value = v128.load32_splat(values + (row << 2));
    const first = countAtMost(edges + 1024, value) << 4;
    store<u8>(bins + row, first + countAtMost(edges + (first << 2), value));
  }
}
