// What crosses between the extension and its webviews: bins and curves, never events.
import type { Exploration } from "../cards/card.ts";
import type { Plot } from "../cards/plot.ts";
import type { Report } from "../cards/report.ts";
import type { CardState, Provenance } from "../notebook/types.ts";
import type { Progress } from "../runtime/work.ts";
import type { FollowedCard } from "./notebooks/followed-card.ts";

export const CARD_MIME = "application/vnd.mll.card+json";

export interface ResultView {
  /** Changes whenever anything below does. */
  key: string;
  report: Report;
  warnings: string[];
  provenance: Provenance;
}

export interface CardHeading {
  name: string;
  kind: string;
  state: CardState["state"] | "checking" | "running" | "failed" | "blocked" | "unfinished";
  /** The headline of a fresh result, and otherwise what the card is doing or why it has none. */
  note: string;
}

export interface CardView extends CardHeading {
  /** The latest result, which is shown as outdated unless the card is fresh. */
  result?: ResultView;
  progress?: Progress;
  /** Plots of unfinished work. */
  preview?: Plot[];
}

/** What a button on a card or a plot asks for. */
export type CardRequest =
  | { type: "run"; name: string }
  | { type: "openPlot"; name: string; plot: string }
  | { type: "export"; name: string; plot: string; log: boolean };

/** Where the sliders start from. */
export interface SliderOrigin {
  /** Changes whenever the results in `cards` do. */
  key: string;
  cards: ExploredCard[];
  luminosityInvFb?: number;
  level?: number;
}

export interface PinnedResult {
  name: string;
  /** What tells it from a result of the same name: its notebook, and its level and luminosity where it has them. */
  origin: string;
  report: Report;
}

export interface ExploredCard {
  name: string;
  report: Report;
}

/** `name` is the selected card, and `key` that of the sliders' origin. */
export interface SliderRequest {
  type: "explore" | "writeSliders";
  name: string;
  key: string;
  change: Exploration;
}

export interface SliderAnswer {
  type: "explored";
  key: string;
  change: Exploration;
  cards: ExploredCard[];
  /** Whether these are the numbers that a run would give, and not those of a few toys. */
  refined: boolean;
  error?: string;
}

export type ToSidePanel =
  | { type: "cards"; title?: string; cards?: CardHeading[]; selected?: CardView; sliders?: SliderOrigin }
  | { type: "pinned"; results: PinnedResult[] }
  | SliderAnswer;

export type FromSidePanel =
  | CardRequest
  | { type: "select"; name: string }
  | { type: "pin"; name: string }
  | { type: "unpin"; index: number }
  | SliderRequest
  | { type: "start"; command: "newAnalysis" | "openExample" };

export interface PlotAddress {
  /** The notebook's URI. */
  notebook: string;
  card: FollowedCard;
  plot: string;
}

export interface ToPlotPanel {
  address: PlotAddress;
  card: CardHeading;
  /** Absent where the card has no such plot now. */
  plot?: Plot;
  isPreview?: boolean;
}

/** A page says this once it listens, and again whenever VS Code has rebuilt it. */
export interface Ready {
  type: "ready";
}
