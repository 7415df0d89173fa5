import type { BinnedModel, Channel, Modifier, Template } from "../model.ts";
import type { ByRole, Grid, Role } from "./grid.ts";
import { addCells } from "./tally.ts";

/** One likelihood that is not a combination, with what is known of its cells beyond the model. It is plain data. */
export interface Region {
  name: string;
  /** Without the simulation's statistical error. */
  model: BinnedModel;
  /** Where a classifier made the model, which then has one channel. */
  cells?: Grid;
  /** The relative statistical error of each of those cells. */
  simulation?: ByRole<number[]>;
  /** Whether that error is profiled without observed data too. */
  profiled?: boolean;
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
  model: { poi: SIGNAL_STRENGTH, channels: [channel] },
});

export const roleOf = ({ modifiers }: Template, { poi }: BinnedModel): Role =>
  modifiers.some(({ name }) => name === poi) ? "signal" : "background";

/** The nominal yields in the cells of all channels, one after another. */
export function cellYields(model: BinnedModel): ByRole<number[]> {
  const totalOf = (role: Role): number[] =>
    model.channels.flatMap(({ templates }) =>
      addCells(templates.map((one) => (roleOf(one, model) === role ? one.yields : one.yields.map(() => 0)))),
    );
  return { signal: totalOf("signal"), background: totalOf("background") };
}

export function mapTemplates(region: Region, change: (template: Template) => Template): Region {
  const channels = region.model.channels.map((channel) => ({ ...channel, templates: channel.templates.map(change) }));
  return { ...region, model: { ...region.model, channels } };
}

/** Multiplies the yields by one factor or by one for each cell. Every uncertainty keeps its relative size. */
export function rescaled(region: Region, factors: ByRole<number | number[]>): Region {
  return mapTemplates(region, (template) => {
    const factor = factors[roleOf(template, region.model)];
    const scale = (values: number[]): number[] =>
      values.map((value, cell) => value * (typeof factor === "number" ? factor : factor[cell]));
    const modifiers = template.modifiers.map((modifier) => {
      if (modifier.type === "histosys") return { ...modifier, up: scale(modifier.up), down: scale(modifier.down) };
      return "errors" in modifier ? { ...modifier, errors: scale(modifier.errors) } : modifier;
    });
    return { name: template.name, yields: scale(template.yields), modifiers };
  });
}

export const isObserved = ({ model }: Region): boolean => model.channels[0].observed !== undefined;

export function withoutData(region: Region): Region {
  const channels = region.model.channels.map(({ name, templates }) => ({ name, templates }));
  return { ...region, model: { ...region.model, channels } };
}
