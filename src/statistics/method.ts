import type { Experiment } from "./experiment.ts";
import type { InferenceOptions, MethodUsed } from "./results.ts";
import { fitCost } from "./toys/cost.ts";
import { Densities } from "./toys/densities.ts";

/**
 * Where asymptotic formulae are trusted. Against toys, the ±2σ limits are off by about 35%/√count, and by up to the
 * share by which √q̃μ bends away from a line; the median is five times better. Toys for a model with dozens of shared
 * parameters are slow, so there the outer bands may be off by a few percent.
 */
const TRUSTED = { usual: { count: 500, bend: 0.03 }, costly: { count: 100, bend: 0.06 } };
/** Microseconds a fit. */
const COSTLY_FROM = 50;

export interface Choice {
  asymptotic: boolean;
  /** Whether asymptotic formulae hold, used or not. */
  holds: boolean;
  effectiveCount: number;
  /** The counts are large enough, but a systematic makes the likelihood far from parabolic. */
  bent: boolean;
}

/** Judges by the counts that tell this μ from the background alone. Only a limit's `bands` feel the likelihood's bend. */
export function chooseMethod(experiment: Experiment, mu: number, options: InferenceOptions, bands = false): Choice {
  const { method = "auto" } = options;
  const { layout } = experiment;
  const background = experiment.asimov(0);
  const trusted = fitCost(layout) < COSTLY_FROM ? TRUSTED.usual : TRUSTED.costly;
  const effectiveCount = new Densities(layout, background.data).effectiveCount(background.expectedAt(mu));
  const enough = effectiveCount >= trusted.count;
  const bend = (): number => Math.abs(1 - Math.sqrt(background.statistic(mu) / background.statistic(mu / 2)) / 2);
  const bent = bands && enough && bend() > trusted.bend;
  const holds = enough && !bent;
  return { asymptotic: method === "auto" ? holds : method === "asymptotic", holds, effectiveCount, bent };
}

function carriers({ effectiveCount }: Choice): string {
  if (effectiveCount < 1) return "Less than one background event carries the sensitivity";
  if (effectiveCount > 1e6) return "The equivalent of over a million background events carries the sensitivity";
  const rounded = Number(effectiveCount.toPrecision(2)).toLocaleString("en-US");
  return `The equivalent of ${rounded} background ${rounded === "1" ? "event" : "events"} carries the sensitivity`;
}

/** `toys` is the number drawn, which is 0 where every outcome was summed. */
export function describeMethod(choice: Choice, toys: number): MethodUsed {
  const { asymptotic, holds, effectiveCount, bent } = choice;
  const verdict = bent
    ? "Large systematics make the likelihood less parabolic than asymptotic formulae assume"
    : `${carriers(choice)}, which is ${holds ? "enough" : "too few"} for asymptotic formulae`;
  const asked = asymptotic === holds ? "" : `; ${asymptotic ? "they" : "toys"} were asked for`;
  if (asymptotic) return { name: "asymptotic", reason: `${verdict}${asked}.`, effectiveCount };
  if (toys > 0) return { name: "toys", reason: `${verdict}${asked}.`, toys, effectiveCount };
  return { name: "exact", reason: `${verdict}${asked}; the outcomes are few enough to sum exactly.`, effectiveCount };
}

/** Below this count the outer bands of asymptotic formulae are off by more than 10%. */
const FEW_EVENTS = 10;

export const methodWarnings = (choice: Choice): string[] =>
  choice.asymptotic && choice.effectiveCount < FEW_EVENTS
    ? [`${carriers(choice)}, so asymptotic formulae may be far off. Use "method: auto".`]
    : [];
