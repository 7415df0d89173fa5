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
export interface ColumnStatistics {
  sum: number;
  min: number;
  max: number;
  mean: number;
  missing: number;
}

/** How the events of one set of files are weighted. */
export interface WeightSummary {
  /** The sample that reads them. */
  sample: string;
  /** The whole weight w, as an expression. */
  weight: string;
  /** Under a cross-section: g, Σg, and where that sum was found. */
  generator_weight?: string;
  sum_of_weights?: number;
  sum_of_weights_from?: string;
  events_in_files: number;
  /** Before any skim, where that is known. */
  generated_events?: number;
}

export interface SampleResult extends Count {
  /** (Σw)² / Σw². */
  effective_events: number;
  /** Before the cut, where the card or its files give one. */
  cross_section_fb?: number;
  normalisation: WeightSummary[];
  cutflow: CutflowStep[];
  /** What each sample of a `from` brings, after this card's cut. */
  parts: (Count & { name: string })[];
  columns: Record<string, ColumnStatistics>;
  /** The first of the columns that are not summarised, and how many there are in all. */
  other_columns: { names: string[]; count: number };
  warnings: string[];
}
