import { sum } from "../../numerics/vectors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import {
  type BinnedModel,
  type Channel,
  cellCountOf,
  isCellModifier,
  type Modifier,
  settingsOf,
  type Template,
  totalYields,
} from "../model.ts";

/**
 * An auxiliary measurement of a parameter θ: a Gaussian of mean θ and width `scale`, or a Poisson count of mean
 * θ × `scale`. A data vector holds the counts of all cells, and then these; `datum` is the place in it.
 */
export interface Constraint {
  datum: number;
  gaussian: boolean;
  scale: number;
  observed: number;
}

export interface Parameter {
  name: string;
  initial: number;
  lower: number;
  upper: number;
  constraint?: Constraint;
}

/** A constrained factor within one cell. It is solved for there, and the minimiser never sees it. */
export interface CellFactor extends Constraint {
  name: string;
}

export interface PlacedTemplate {
  template: Template;
  firstCell: number;
  /** Where each cell's yield is added: at the datum of its cell factor, or else at the cell itself. */
  slots: Int32Array;
  /** The parameter of each modifier; for one that acts cell by cell, that of each cell, or −1. */
  parameters: (number | Int32Array)[];
}

/** The place of the signal strength among the parameters. */
export const MU = 0;

type Prior = Omit<Constraint, "datum">;

/** A `shapesys` or `staterror` is placed either as cell factors or as parameters. */
interface CellPlaces {
  slots?: Int32Array;
  parameters: Int32Array;
}

/** Numbers a model's parameters and data. */
export class Layout {
  readonly cellCount: number;
  readonly parameters: Parameter[] = [];
  readonly constraints: Constraint[] = [];
  readonly cellFactors: CellFactor[][];
  readonly templates: PlacedTemplate[] = [];
  readonly #model: BinnedModel;
  readonly #indexOf = new Map<string, number>();

  constructor(model: BinnedModel) {
    this.#model = model;
    this.cellCount = model.channels.reduce((cells, channel) => cells + cellCountOf(channel), 0);
    this.cellFactors = Array.from({ length: this.cellCount }, () => []);
    this.#indexOf.set(JSON.stringify([model.poi]), MU);
    this.parameters.push({ name: model.poi, initial: 1, lower: 0, upper: Infinity });
    let firstCell = 0;
    for (const channel of model.channels) {
      this.#placeChannel(channel, firstCell);
      firstCell += cellCountOf(channel);
    }
    const remedy = "Prune the systematics that have no effect, or merge cells that have a free factor each.";
    requireWithinLimit(this.parameters.length, "fitParameters", "fitted parameters", remedy);
  }

  get dataSize(): number {
    return this.cellCount + this.constraints.length;
  }

  #placeChannel(channel: Channel, firstCell: number): void {
    const cells = Int32Array.from({ length: cellCountOf(channel) }, (_, cell) => cell);
    const placed = new Map<string, CellPlaces>();
    for (const template of channel.templates) {
      let slots: Int32Array = cells.map((cell) => firstCell + cell);
      const parameters = template.modifiers.map((modifier) => {
        if (modifier.type === "shapefactor") return cells.map((cell) => this.#parameterOf(modifier, cell));
        if (!isCellModifier(modifier)) return this.#parameterOf(modifier);
        const place = placed.get(modifier.name) ?? this.#placeCellModifier(modifier, channel, firstCell);
        placed.set(modifier.name, place);
        slots = place.slots ?? slots;
        return place.parameters;
      });
      this.templates.push({ template, firstCell, slots, parameters });
    }
  }

  #placeCellModifier(modifier: Modifier, channel: Channel, firstCell: number): CellPlaces {
    const { name } = modifier;
    const offset = firstFactorIn(this.#model, channel, name);
    const priors = cellPriors(this.#model, channel, modifier);
    const { bounds, fixed } = settingsOf(this.#model, name);
    // Only one factor of a template can be solved within its cell, and that one must be free to take any value.
    const comesSecond = channel.templates.some(
      ({ modifiers }) => modifiers.filter(isCellModifier).findLastIndex((each) => each.name === name) > 0,
    );
    if (bounds || fixed || comesSecond) {
      const place = (prior: Prior | undefined, cell: number): number =>
        prior ? this.#parameterOf(modifier, offset + cell, prior) : -1;
      return { parameters: Int32Array.from(priors, place) };
    }
    const slots = Int32Array.from(priors, (prior, cell) => {
      if (!prior) return firstCell + cell;
      const factor = { ...this.#constrain(prior), name: `${name}[${offset + cell}]` };
      this.cellFactors[firstCell + cell].push(factor);
      return factor.datum;
    });
    return { slots, parameters: new Int32Array() };
  }

  #constrain({ gaussian, scale, observed }: Prior): Constraint {
    const constraint = { datum: this.dataSize, gaussian, scale, observed };
    this.constraints.push(constraint);
    return constraint;
  }

  #parameterOf({ name, type }: Modifier, cell?: number, cellPrior?: Prior): number {
    const key = JSON.stringify(cell === undefined ? [name] : [name, cell]);
    const known = this.#indexOf.get(key);
    if (known !== undefined) return known;
    const { inits, bounds, auxdata, sigmas, fixed } = settingsOf(this.#model, name);
    const isShift = type === "normsys" || type === "histosys";
    const centre = (type === "lumi" ? auxdata?.[0] : undefined) ?? (isShift ? 0 : 1);
    const initial = inits?.[cell ?? 0] ?? centre;
    const [lower, upper] = fixed ? [initial, initial] : (bounds?.[cell ?? 0] ?? [isShift ? -Infinity : 0, Infinity]);
    const gaussianPrior = { gaussian: true, scale: sigmas?.[0] ?? 1, observed: auxdata?.[0] ?? centre };
    const prior = isShift || type === "lumi" ? gaussianPrior : cellPrior;
    this.#indexOf.set(key, this.parameters.length);
    this.parameters.push({
      name: cell === undefined ? name : `${name}[${cell}]`,
      initial: Math.min(upper, Math.max(lower, initial)),
      lower,
      upper,
      constraint: prior && lower < upper ? this.#constrain(prior) : undefined,
    });
    return this.parameters.length - 1;
  }
}

/** The factors of a name that several channels share are numbered on, in the order of the channels' names as in pyhf. */
export function firstFactorIn({ channels }: BinnedModel, channel: Channel, name: string): number {
  const isEarlier = (other: Channel, index: number): boolean =>
    other.name === channel.name ? index < channels.indexOf(channel) : other.name < channel.name;
  const hasName = ({ modifiers }: Template): boolean => modifiers.some((modifier) => modifier.name === name);
  return sum(
    channels.filter((other, index) => isEarlier(other, index) && other.templates.some(hasName)).map(cellCountOf),
  );
}

/** The constraint on a `shapesys` or `staterror` in each cell of a channel. A cell with no yield or error has none. */
export function cellPriors(model: BinnedModel, channel: Channel, { name, type }: Modifier): (Prior | undefined)[] {
  const offset = firstFactorIn(model, channel, name);
  const { auxdata, sigmas, factors } = settingsOf(model, name);
  const errors = channel.templates
    .flatMap(({ modifiers }) => modifiers.filter(isCellModifier))
    .filter((modifier) => modifier.name === name);
  const yields = totalYields(channel, ({ modifiers }) => modifiers.some((modifier) => modifier.name === name));
  return yields.map((total, cell) => {
    const relative = Math.hypot(...errors.map((modifier) => modifier.errors[cell])) / total;
    if (!(total > 0 && relative > 0)) return undefined;
    const at = offset + cell;
    if (type === "staterror") return { gaussian: true, scale: sigmas?.[at] || relative, observed: auxdata?.[at] ?? 1 };
    const count = relative ** -2;
    return { gaussian: false, scale: factors?.[at] || count, observed: auxdata?.[at] ?? count };
  });
}
