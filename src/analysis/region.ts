import {
  type BinnedModel,
  type Channel,
  isBinModifier,
  isSignal,
  type Modifier,
  type Template,
} from "../statistics/model.ts";
import type { ByRole, Grid, Role } from "./bins/grid.ts";

export interface ScarceSample {
  name: string;
  /** That of the scarce events, where the background has several. */
  weight?: number;
  /** Whether the sample has lighter events too. */
  isMixed?: boolean;
  /** Whether its events end where those of a lighter sample go on. */
  runsOut?: boolean;
}

/** One likelihood that is not a combination, with what is known of its bins beyond the model. It is plain data. */
export interface Region {
  name: string;
  /** Without the simulation's statistical error. */
  model: BinnedModel;
  /** Where a classifier made the model, which then has one channel. */
  grid?: Grid;
  /** The relative statistical error of each of those bins. */
  simulation?: ByRole<number[]>;
  /** The sample of each class that gives most of that error. */
  scarcest?: ByRole<ScarceSample>;
  /** The name of the observed sample, if its events have weights. */
  weightedData?: string;
  /** Whether the simulation's error is profiled without observed data too. */
  profiled?: boolean;
  /** Read them through `regionWarnings`, which has more. */
  warnings?: string[];
}

export const SIGNAL_STRENGTH = "mu";

export const signalStrength = (template: Template): Template =>
  withModifiers(template, [{ name: SIGNAL_STRENGTH, type: "normfactor" }]);

export const withModifiers = (template: Template, added: Modifier[]): Template => ({
  ...template,
  modifiers: [...template.modifiers, ...added],
});

export const regionOf = (channel: Channel): Region => ({
  name: channel.name,
  model: { pois: [SIGNAL_STRENGTH], channels: [channel] },
});

export const roleOf = (template: Template, model: BinnedModel): Role =>
  isSignal(model, template) ? "signal" : "background";

export function mapTemplates(region: Region, change: (template: Template) => Template): Region {
  const channels = region.model.channels.map((channel) => ({ ...channel, templates: channel.templates.map(change) }));
  return { ...region, model: { ...region.model, channels } };
}

/** Multiplies the yields of each class. Every uncertainty keeps its relative size. */
export function rescaled(region: Region, factors: ByRole<number>): Region {
  const { scarcest } = region;
  const weight = scarcest?.background.weight;
  const reweighed = scarcest && {
    ...scarcest,
    background: { ...scarcest.background, weight: weight && weight * factors.background },
  };
  return mapTemplates({ ...region, scarcest: reweighed }, (template) => {
    const factor = factors[roleOf(template, region.model)];
    const scale = (values: number[]): number[] => values.map((value) => value * factor);
    const modifiers = template.modifiers.map((modifier) => {
      if (modifier.type === "histosys") return { ...modifier, up: scale(modifier.up), down: scale(modifier.down) };
      return isBinModifier(modifier) ? { ...modifier, errors: scale(modifier.errors) } : modifier;
    });
    return { name: template.name, yields: scale(template.yields), modifiers };
  });
}

export const isObserved = ({ model }: Region): boolean => model.channels[0].observed !== undefined;

export function withoutData(region: Region): Region {
  const channels = region.model.channels.map(({ name, templates }) => ({ name, templates }));
  return { ...region, model: { ...region.model, channels } };
}
