import { dot } from "./matrix";

/** Added to each variance, as a share of their total, so that a direction with no gradient keeps its axis. */
const RIDGE: f32 = 1e-5;

/** Moves a square matrix of second moments by `share` of the way to `fresh`, which counts as having a trace of 1. */
export function blendMoments(moments: usize, fresh: usize, size: usize, share: f32): void {
  const width = size * 4;
  let trace: f32 = 1e-30;
  for (let at: usize = 0; at < size * width; at += width + 4) trace += load<f32>(fresh + at);
  for (let at: usize = 0; at < size * width; at += 16) {
    const kept = f32x4.mul(f32x4.splat(1 - share), v128.load(moments + at));
    v128.store(moments + at, f32x4.add(kept, f32x4.mul(f32x4.splat(share / trace), v128.load(fresh + at))));
  }
  for (let at = moments; at < moments + size * width; at += width + 4) store<f32>(at, load<f32>(at) + share * RIDGE);
}

/** out = the rows of a square matrix, each made perpendicular to those before it and of length 1 (Gram and Schmidt). */
export function orthonormalise(out: usize, rows: usize, size: usize): void {
  const width = size * 4;
  for (let start: usize = 0; start < size * width; start += width) {
    const scale = f32x4.splat(1 / sqrt(dot(rows + start, rows + start, width) + 1e-30));
    const axis = out + start;
    for (let at: usize = 0; at < width; at += 16) v128.store(axis + at, f32x4.mul(scale, v128.load(rows + start + at)));
    for (let row = rows + start + width; row < rows + size * width; row += width) {
      const overlap = f32x4.splat(dot(row, axis, width));
      for (let at: usize = 0; at < width; at += 16) {
        v128.store(row + at, f32x4.sub(v128.load(row + at), f32x4.mul(overlap, v128.load(axis + at))));
      }
    }
  }
}
