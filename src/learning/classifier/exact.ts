import type { Numbers } from "../../events/columns.ts";
import { sum } from "../../numerics/vectors.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import type { Work } from "../../runtime/work.ts";
import type { Events, SampleShape } from "../../samples/sample.ts";
import { type ClassShapes, type LoadedShape, loadClasses } from "./classes.ts";

/** ln of a class's density: the mean of its samples' densities by their yields, or 0 if that is negative. */
async function classLogDensity(parts: LoadedShape[], points: Numbers[], work: Work): Promise<Float64Array> {
  const logs = await Promise.all(parts.map(({ shape }) => (shape as Required<SampleShape>).logDensity(points, work)));
  if (parts.length === 1) return logs[0];
  const yields = parts.map(({ scale, weights }) => scale * sum(weights));
  const total = sum(yields);
  return logs[0].map((_, point) => {
    let [largest, density] = [-Infinity, 0];
    for (const log of logs) largest = Math.max(largest, log[point]);
    for (let part = 0; part < logs.length; part++) density += yields[part] * Math.exp(logs[part][point] - largest);
    return density > 0 ? largest + Math.log(density / total) : -Infinity;
  });
}

/** The true ln(p_signal / p_background), and 0 at a point where neither class can be. */
export async function exactLogits(classes: ClassShapes, { values, count }: Events, work: Work): Promise<Float32Array> {
  const loaded = await loadClasses(classes, work);
  const signal = await classLogDensity(loaded.signal, values, work);
  const background = await classLogDensity(loaded.background, values, work);
  const logits = sharedArray(Float32Array, count);
  for (let event = 0; event < count; event++) logits[event] = signal[event] - background[event] || 0;
  return logits;
}
