import type { Experiment } from "./experiment.ts";
import type { InferenceOptions, MethodUsed } from "./results.ts";
import { fitCost } from "./toys/cost.ts";
import { Densities } from "./toys/densities.ts";

/**
 * Against toys, the ±2σ limits of the formulae are off by about 35%/√count, and by up to the share by which √q̃μ bends
 * away from a line. The median is five times better.
 */
const TRUSTED = { count: 500, bend: 0.03 };
/** Toys of a model with dozens of shared parameters are slow, so there the outer bands may be off by a few percent. */
const TRUSTED_IF_COSTLY = { count: 100, bend: Infinity };
/** Microseconds a fit. */
const COSTLY_FROM = 50;

export interface Choice {
  asymptotic: boolean;
  /** Whether asymptotic formulae hold, used or not. */
  holds: boolean;
  effectiveCount: number;
  /** How far systematics bend √q̃μ from a line in μ. It is 0 unless the counts are enough for a limit's bands. */
  bend: number;
}

/** Judges by the counts that tell this μ from the background. Only a limit's `bands` feel the bend. */
export function chooseMethod(experiment: Experiment, mu: number, options: InferenceOptions, bands = false): Choice {
  const { method = "auto" } = options;
  const { layout } = experiment;
  const background = experiment.asimov(0);
  const trusted = fitCost(layout) < COSTLY_FROM ? TRUSTED : TRUSTED_IF_COSTLY;
  const effectiveCount = new Densities(layout, background.data).effectiveCount(background.expectedAt(mu));
  const enough = effectiveCount >= trusted.count;
  const growth = bands && enough ? Math.sqrt(background.statistic(mu) / background.statistic(mu / 2)) : 2;
  const bend = Math.abs(1 - growth / 2);
  const holds = enough && bend <= trusted.bend;
  return { asymptotic: method === "auto" ? holds : method === "asymptotic", holds, effectiveCount, bend };
}

const BENT = "Large systematics make the likelihood less parabolic than asymptotic formulae assume";

function carriers({ effectiveCount }: Choice): string {
  if (effectiveCount < 1) return "Less than one background event carries the sensitivity";
  if (effectiveCount > 1e6) return "The equivalent of over a million background events carries the sensitivity";
  const rounded = Number(effectiveCount.toPrecision(2)).toLocaleString("en-US");
  return `The equivalent of ${rounded} background ${rounded === "1" ? "event" : "events"} carries the sensitivity`;
}

/** `toys` is the number drawn, which is 0 where every outcome was summed. */
export function describeMethod(choice: Choice, toys: number): MethodUsed {
  const { asymptotic, holds, effectiveCount, bend } = choice;
  const verdict =
    !holds && bend > 0 ? BENT : `${carriers(choice)}, which is ${holds ? "enough" : "too few"} for asymptotic formulae`;
  const asked = asymptotic === holds ? "" : `; ${asymptotic ? "they" : "toys"} were asked for`;
  if (asymptotic) return { name: "asymptotic", reason: `${verdict}${asked}.`, effectiveCount };
  if (toys > 0) return { name: "toys", reason: `${verdict}${asked}.`, toys, effectiveCount };
  return { name: "exact", reason: `${verdict}${asked}; the outcomes are few enough to sum exactly.`, effectiveCount };
}

/** Past these, the outer bands of asymptotic formulae can be off by 10% and 5%. */
const WARN = { count: 10, bend: 0.05 };

export function methodWarnings(choice: Choice): string[] {
  if (!choice.asymptotic) return [];
  if (choice.effectiveCount < WARN.count) {
    return [`${carriers(choice)}, so asymptotic formulae may be far off. Use "method: auto".`];
  }
  return choice.bend > WARN.bend
    ? [`${BENT}, which can move the outer bands. "method: toys" is slower, and right.`]
    : [];
}
