import { numbersColumn } from "../../events/build-columns.ts";
import type { Numbers } from "../../events/columns.ts";
import { type WrittenColumn, writeParquet } from "../../events/formats/parquet/write.ts";
import { joinShared } from "../../events/select-part.ts";
import type { Work } from "../../runtime/work.ts";
import { keptColumns, sampleColumn, withColumns } from "../../samples/export.ts";
import type { Events, Sample } from "../../samples/sample.ts";
import { foldsOf } from "../folds.ts";
import { type ClassSamples, ROLES } from "./classes.ts";
import { type Scorer, scoreSample } from "./scorer.ts";

const joined = (name: string, pieces: Numbers[]): WrittenColumn => ({
  name,
  column: numbersColumn(joinShared(pieces)),
});

/**
 * Writes a row for each event of both classes: its sample, label, weight in expected events, held-out score and logit,
 * features, the columns to `keep`, and its fold. One that has the name of an earlier column gets a prefix.
 */
export async function writeScoredEvents(
  path: string,
  { classes, scorer, keep = [] }: { classes: ClassSamples; scorer: Scorer; keep?: string[] },
  work: Work,
): Promise<void> {
  const parts: (Events & { sample: Sample; label: number })[] = [];
  const logits: Numbers[] = [];
  for (const role of ROLES) {
    for (const { sample } of classes[role]) {
      parts.push({ ...(await sample.load(scorer.features, work)), sample, label: Number(role === "signal") });
      logits.push((await scoreSample(scorer, sample, work)).logits);
    }
  }
  const labels = parts.map(({ count, label }) => new Float32Array(count).fill(label));
  const weights = parts.map(({ sample, weights }) => Float64Array.from(weights).map((weight) => weight * sample.scale));
  const scores = logits.map((own) => Float64Array.from(own).map((logit) => 1 / (1 + Math.exp(-logit))));
  const table: WrittenColumn[] = [
    sampleColumn(parts.map(({ sample, count }) => ({ name: sample.name, count }))),
    { ...joined("label", labels), holds: "labels" },
    joined("weight", weights),
    joined("score", scores),
    joined("logit", logits),
  ];
  const folding = (await scorer.fitted?.(work))?.folding;
  const folds = folding && folding.count > 1 && parts.map(({ ids }) => Float32Array.from(foldsOf(ids, folding)));
  const features = scorer.features.map((feature, index) =>
    joined(
      feature,
      parts.map(({ values }) => values[index]),
    ),
  );
  const others = keep.filter((name) => !scorer.features.includes(name));
  const kept = await keptColumns(
    parts.map(({ sample }) => sample),
    others,
    work,
  );
  const all = withColumns(withColumns(table, features, "feature_"), kept, "kept_");
  writeParquet(path, withColumns(all, folds ? [{ ...joined("fold", folds), holds: "labels" }] : [], "held_out_"));
}
