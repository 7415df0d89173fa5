import type { Grid, Role } from "../../statistics/densities/grid.ts";
import type { FitDiagnostics } from "../../statistics/results.ts";
import type { CardResult } from "../card.ts";
import type { Exposure } from "./exposure.ts";

export interface ChannelSummary {
  name: string;
  /** Where the cells lie along a classifier's score. */
  cells?: Grid;
  templates: { name: string; role: Role; yields: number[] }[];
  /** The statistical error of the simulated background in each cell. */
  simulationErrors?: number[];
  observed?: number[];
}

/** What a systematic does to one sample at ±1σ. */
export interface SystematicSummary {
  name: string;
  channel: string;
  sample: string;
  /** Factors on the total yield. Absent for a free one. */
  factors?: { up: number; down: number };
  changesShape: boolean;
}

export interface LikelihoodResult extends CardResult, Exposure {
  channels: ChannelSummary[];
  systematics: SystematicSummary[];
  /** Where there are data or nuisance parameters. */
  fit?: FitDiagnostics;
}
