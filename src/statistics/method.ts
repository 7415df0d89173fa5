import type { Experiment } from "./experiment.ts";
import type { InferenceOptions, MethodUsed } from "./results.ts";
import { Densities } from "./toys/densities.ts";

/** The skewness of the statistic moves a limit by about 10%/√count, so this count keeps that to 1%. */
const ENOUGH_EVENTS = 100;
/** With very few cells the steps between whole counts matter too, and they fade more slowly. */
const ENOUGH_EVENTS_IF_DISCRETE = 500;
const MOST_CELLS_DISCRETE = 2;

export interface Choice {
  asymptotic: boolean;
  /** Whether asymptotic formulae hold, used or not. */
  holds: boolean;
  effectiveCount: number;
}

/** Judges by the counts that tell this μ from the background alone. */
export function chooseMethod(experiment: Experiment, mu: number, { method = "auto" }: InferenceOptions): Choice {
  const background = experiment.asimov(0);
  const { layout } = experiment;
  const effectiveCount = new Densities(layout, background.data).effectiveCount(background.expectedAt(mu));
  const holds = effectiveCount >= (layout.cellCount <= MOST_CELLS_DISCRETE ? ENOUGH_EVENTS_IF_DISCRETE : ENOUGH_EVENTS);
  return { asymptotic: method === "auto" ? holds : method === "asymptotic", holds, effectiveCount };
}

function carriers({ effectiveCount }: Choice): string {
  if (effectiveCount < 1) return "Less than one background event carries the sensitivity";
  const rounded = Number(effectiveCount.toPrecision(2)).toLocaleString("en-US");
  return `The equivalent of ${rounded} background ${rounded === "1" ? "event" : "events"} carries the sensitivity`;
}

/** `toys` is the number drawn, which is 0 where every outcome was summed. */
export function describeMethod(choice: Choice, toys: number): MethodUsed {
  const { asymptotic, holds, effectiveCount } = choice;
  const verdict = `${carriers(choice)}, which is ${holds ? "enough" : "too few"} for asymptotic formulae`;
  const asked = asymptotic === holds ? "" : `; ${asymptotic ? "they" : "toys"} were asked for`;
  if (asymptotic) return { name: "asymptotic", reason: `${verdict}${asked}.`, effectiveCount };
  if (toys > 0) return { name: "toys", reason: `${verdict}${asked}.`, toys, effectiveCount };
  return { name: "exact", reason: `${verdict}${asked}; the outcomes are few enough to sum exactly.`, effectiveCount };
}

/** Below this count asymptotic formulae are off by more than about 5%. */
const FEW_EVENTS = 10;

export const methodWarnings = (choice: Choice): string[] =>
  choice.asymptotic && choice.effectiveCount < FEW_EVENTS
    ? [`${carriers(choice)}, so asymptotic formulae may be far off. Use "method: auto".`]
    : [];
