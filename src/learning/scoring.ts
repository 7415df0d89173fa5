import type { Features } from "./learner.ts";

export interface Scoring<Model> {
  models: readonly Model[];
  features: Features;
  folds: Uint8Array;
  /** Shared, and filled block by block. */
  logits: Float32Array;
}
