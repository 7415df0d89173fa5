/** Boosted trees, whose leaf values add up to a logit. kernels/layout.ts says what a split is. */
export interface Forest {
  depth: number;
  /** Each feature's table of bin edges. */
  edges: Float32Array;
  /** The number of splits in each tree, which has one more leaf. */
  sizes: Uint8Array;
  splits: Int32Array;
  values: Float32Array;
}

export interface Tree {
  splits: Int32Array;
  values: Float32Array;
}

export interface BoostingSettings {
  trees: number;
  depth: number;
  learningRate: number;
  /** The number of trees without a better validation loss after which growing stops. */
  patience: number;
}
