import type { Rule } from "../../ratios/amounts.ts";
import type { Range } from "../../ratios/region.ts";
import type { Sample } from "../../samples/sample.ts";
import type { RunContext } from "../card.ts";
import type { TrainingPlan } from "../classifier/training.ts";
import type { MixtureSettings } from "./schema.ts";

/** The components that are told apart, and how much of each there is. */
export interface Recipe {
  names: string[];
  /** By component and then sample: a component's event weights are the sum of these times the samples'. */
  factors: number[][];
  rule: Rule;
}

/** What a `mixture` or `morphing` card gives to other cards. */
export interface Mixture {
  name: string;
  parameters: string[];
  ranges: Range[];
  /** The values that the couplings of a morphing have unless they are free. */
  held?: ReadonlyMap<string, number>;
  samples: Sample[];
  /** It has no features in a morphing that serves for its weights alone. */
  training: TrainingPlan;
  pairs: MixtureSettings["pairs"];
  /** Whether the amounts of the components are expected events, so that their total is a prediction. */
  hasRate: boolean;
  recipe(run: RunContext): Promise<Recipe>;
}
