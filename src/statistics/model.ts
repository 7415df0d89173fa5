/**
 * A binned likelihood in the terms of HistFactory. Every source of a likelihood (a classifier's densities, counts, a
 * pyhf workspace, a combination) becomes one of these, and all inference works on it. It is plain data.
 */
export interface BinnedModel {
  channels: Channel[];
  /** The name of the `normfactor` that is the signal strength μ. */
  poi: string;
  /** Settings that differ from HistFactory's defaults, by parameter name, as in a pyhf measurement. */
  parameters?: Record<string, ParameterSettings>;
}

export interface Channel {
  name: string;
  templates: Template[];
  /** Counts in each cell. Either all channels have them or none does. */
  observed?: number[];
}

/** One process in one channel. A signal is a template with the model's `poi` among its modifiers. */
export interface Template {
  name: string;
  /** Expected events in each cell. */
  yields: number[];
  modifiers: Modifier[];
}

/** Modifiers of one name share their parameter, across templates and channels. */
export type Modifier = { name: string } & (
  | { type: "normfactor" | "shapefactor" | "lumi" }
  /** Factors at ±1σ, interpolated by code 4. */
  | { type: "normsys"; up: number; down: number }
  /** Yields at ±1σ, interpolated by code 4p. */
  | { type: "histosys"; up: number[]; down: number[] }
  /**
   * A factor for each cell, given this template's absolute errors. Templates that share it add their yields and
   * squared errors. Its constraint is Poisson for `shapesys` (Barlow-Beeston) and Gaussian for `staterror`.
   */
  | { type: "shapesys" | "staterror"; errors: number[] }
);

export type CellModifier = Extract<Modifier, { errors: number[] }>;

/** Each list has one entry, or one for each cell. A parameter has no bounds but those of sense unless given some. */
export interface ParameterSettings {
  inits?: number[];
  bounds?: [number, number][];
  auxdata?: number[];
  sigmas?: number[];
  /** The auxiliary count that a `shapesys` expects at a factor of 1. */
  factors?: number[];
  fixed?: boolean;
}

export const isCellModifier = (modifier: Modifier): modifier is CellModifier => "errors" in modifier;

export const isSignal = (model: BinnedModel, template: Template): boolean =>
  template.modifiers.some(({ name }) => name === model.poi);

export const cellCountOf = (channel: Channel): number => channel.templates[0].yields.length;

/** The sum of some of a channel's templates in each of its cells. */
export const totalYields = (channel: Channel, chosen: (template: Template) => boolean): number[] =>
  channel.templates
    .filter(chosen)
    .reduce(
      (total, { yields }) => total.map((sum, cell) => sum + yields[cell]),
      new Array<number>(cellCountOf(channel)).fill(0),
    );

export const settingsOf = ({ parameters = {} }: BinnedModel, name: string): ParameterSettings =>
  Object.hasOwn(parameters, name) ? parameters[name] : {};

/** Whether the model has no nuisance parameters. */
export const hasOnlyMu = ({ channels, poi }: BinnedModel): boolean =>
  channels.every(({ templates }) => templates.every(({ modifiers }) => modifiers.every(({ name }) => name === poi)));

/** The nominal signal, at μ = 1, and background in the cells of all channels. */
export function signalAndBackground(model: BinnedModel): { signal: number[]; background: number[] } {
  const total = (ofSignal: boolean): number[] =>
    model.channels.flatMap((channel) => totalYields(channel, (template) => isSignal(model, template) === ofSignal));
  return { signal: total(true), background: total(false) };
}
