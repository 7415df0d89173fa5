import { type Histogram, histogram } from "../../numerics/histogram.ts";
import { type Ranked, rank, type WeightedValues } from "../../numerics/ranking.ts";
import { defineTask } from "../../runtime/task.ts";

interface Input {
  /** The logits of each class, in shared arrays. */
  classes: WeightedValues[];
  /** The edges of each histogram that is wanted. */
  binnings: number[][];
}

/** The passes over all the events of one class. */
export default defineTask<Input, { ranked: Ranked; histograms: Histogram[] }>(
  "score-summary",
  ({ classes, binnings }, index) => {
    const { values, weights } = classes[index];
    return { ranked: rank(classes[index]), histograms: binnings.map((edges) => histogram(values, weights, edges)) };
  },
);
