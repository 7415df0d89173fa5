/** Yields are null for a sample without a normalisation. */
export interface Count {
  /** Rows, without weights. */
  events: number;
  yield: number | null;
  /** The Monte Carlo error, √Σw². */
  yield_error: number | null;
}

export interface CutflowStep extends Count {
  step: string;
  /** The share of the weight before the first cut that is left. */
  efficiency: number;
}

/** Unweighted, after the cut, and over all items of a list. Missing values are left out. */
export interface ColumnSummary {
  sum: number;
  min: number;
  max: number;
  mean: number;
  missing: number;
}

export interface SampleResult extends Count {
  /** (Σw)² / Σw². */
  effective_events: number;
  /** Before the cut, where the card or its files give one. */
  cross_section_fb?: number;
  cutflow: CutflowStep[];
  /** What each sample of a `from` brings, after this card's cut. */
  parts: (Count & { name: string })[];
  columns: Record<string, ColumnSummary>;
  /** The first of the columns that are not summarised, and how many there are in all. */
  other_columns: { names: string[]; count: number };
  warnings: string[];
}
