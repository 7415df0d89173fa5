import type { Numbers } from "../../events/columns.ts";
import { writeParquet } from "../../events/formats/parquet/write.ts";
import { joinInto, lengthOf } from "../../events/rows.ts";
import { joinShared } from "../../events/select-part.ts";
import type { Work } from "../../runtime/work.ts";
import type { Events, Sample } from "../../samples/sample.ts";
import { type ClassSamples, ROLES } from "./classes.ts";
import { type Scorer, scoreSample } from "./scorer.ts";

/**
 * Writes a row for each event of both classes: its sample, label, weight in expected events, held-out score and logit,
 * and features. A feature that has the name of another column gets "feature_" before it.
 */
export async function writeScoredEvents(
  path: string,
  classes: ClassSamples,
  scorer: Scorer,
  work: Work,
): Promise<void> {
  const parts: (Events & { sample: Sample; label: number })[] = [];
  const scored: Numbers[] = [];
  for (const role of ROLES) {
    for (const { sample } of classes[role]) {
      parts.push({ ...(await sample.load(scorer.features, work)), sample, label: Number(role === "signal") });
      scored.push((await scoreSample(scorer, sample, work)).logits);
    }
  }

  const logits = joinShared(scored);
  const names = parts.map(({ sample, count }) => new Array<string>(count).fill(sample.name));
  const labels = parts.map(({ count, label }) => new Int32Array(count).fill(label));
  const weights = parts.map(({ sample, weights }) => Float64Array.from(weights).map((weight) => weight * sample.scale));
  const columns = new Map<string, Numbers | Int32Array | string[]>([
    // `flat` is slow on millions of rows.
    ["sample", ([] as string[]).concat(...names)],
    ["label", joinInto(new Int32Array(lengthOf(labels)), labels)],
    ["weight", joinShared(weights)],
    ["score", Float64Array.from(logits).map((logit) => 1 / (1 + Math.exp(-logit)))],
    ["logit", logits],
  ]);
  scorer.features.forEach((feature, index) => {
    let name = feature;
    while (columns.has(name)) name = `feature_${name}`;
    columns.set(name, joinShared(parts.map(({ values }) => values[index])));
  });
  writeParquet(path, columns);
}
