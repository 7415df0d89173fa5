/**
 * A binned likelihood in the terms of HistFactory. Every source of a likelihood (a classifier's densities, counts, a
 * pyhf workspace, a combination) becomes one of these, and all inference works on it. It is plain data.
 */
export interface BinnedModel {
  channels: Channel[];
  /** The parameters of interest. A search has one: the `normfactor` that is its signal strength μ. */
  pois: string[];
  /** Settings that differ from HistFactory's defaults, by parameter name, as in a pyhf measurement. */
  parameters?: Record<string, ParameterSettings>;
}

export interface Channel {
  name: string;
  templates: Template[];
  /** Counts in each bin. Either all channels have them or none does. */
  observed?: number[];
}

/** One process in one channel. A signal is a template with a parameter of interest among its modifiers. */
export interface Template {
  name: string;
  /** Expected events in each bin. */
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
   * A factor for each bin, given this template's absolute errors. Templates that share it add their yields and
   * squared errors. Its constraint is Poisson for `shapesys` (Barlow-Beeston) and Gaussian for `staterror`.
   */
  | { type: "shapesys" | "staterror"; errors: number[] }
);

export type BinModifier = Extract<Modifier, { errors: number[] }>;

/** Each list has one entry, or one for each bin. A parameter has no bounds but those of sense unless given some. */
export interface ParameterSettings {
  inits?: number[];
  bounds?: [number, number][];
  auxdata?: number[];
  sigmas?: number[];
  /** The auxiliary count that a `shapesys` expects at a factor of 1. */
  factors?: number[];
  fixed?: boolean;
}

export const isBinModifier = (modifier: Modifier): modifier is BinModifier => "errors" in modifier;

export const isSignal = (model: BinnedModel, template: Template): boolean =>
  template.modifiers.some(({ name }) => model.pois.includes(name));

export const binCountOf = (channel: Channel): number => channel.templates[0].yields.length;

/** The sum of some of a channel's templates in each of its bins. */
export const totalYields = (channel: Channel, chosen: (template: Template) => boolean): number[] =>
  channel.templates
    .filter(chosen)
    .reduce(
      (total, { yields }) => total.map((sum, bin) => sum + yields[bin]),
      new Array<number>(binCountOf(channel)).fill(0),
    );

export const settingsOf = ({ parameters = {} }: BinnedModel, name: string): ParameterSettings =>
  Object.hasOwn(parameters, name) ? parameters[name] : {};

/** Whether the model has no nuisance parameters. */
export const hasOnlyMu = ({ channels, pois }: BinnedModel): boolean =>
  channels.every(({ templates }) =>
    templates.every(({ modifiers }) => modifiers.every(({ name }) => name === pois[0])),
  );

/** The nominal signal, at μ = 1, and background in the bins of all channels. */
export function signalAndBackground(model: BinnedModel): { signal: number[]; background: number[] } {
  const total = (ofSignal: boolean): number[] =>
    model.channels.flatMap((channel) => totalYields(channel, (template) => isSignal(model, template) === ofSignal));
  return { signal: total(true), background: total(false) };
}
