import type { Baselines } from "../../statistics/baselines/baselines.ts";
import type { Region } from "../../statistics/densities/region.ts";
import type { RunContext } from "../card.ts";
import type { View } from "./views.ts";

/** What a `likelihood` card gives to other cards. */
export interface Likelihood {
  /**
   * One for each region: the card that defines it, a key that two regions share if they hold the same events, and its
   * backgrounds and data, if those are samples.
   */
  parts: { name: string; eventsKey: string; views?: View[] }[];
  observed: boolean;
  /** The signal's cross-section, where it has one. */
  crossSectionFb?(run: RunContext): Promise<number | undefined>;
  regions(run: RunContext): Promise<Region[]>;
  /** The baselines of a signal of this strength, where there is a classifier. */
  baselines?(mu: number, run: RunContext): Promise<Baselines>;
  /** The likelihood from classifiers trained with another seed. Absent if nothing is trained. */
  reseeded?(replica: number): Likelihood;
}
