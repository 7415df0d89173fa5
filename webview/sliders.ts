import type { Exploration } from "../src/cards/card.ts";
import { formatNumber } from "../src/cards/report.ts";
import type { ExploredCard, SliderOrigin } from "../src/extension/messages.ts";
import { button } from "./controls.ts";
import { element, fill } from "./dom.ts";
import { PlotGrid } from "./plot-grid.ts";
import { warningList } from "./report.ts";

/** Round factors from 1/100 to 100, about evenly spaced in the logarithm. */
const FACTORS = [0.01, 0.1, 1, 10]
  .flatMap((decade) => [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8].map((step) => Number((step * decade).toPrecision(2))))
  .concat(100);
const LEVELS = [0.68, 0.8, 0.85, 0.9, 0.95, 0.975, 0.99, 0.995, 0.999];

interface Slider {
  row: HTMLElement;
  value(): number;
  moved(): boolean;
  reset(): void;
}

interface SliderOptions {
  label: string;
  values: number[];
  start: number;
  describe(value: number): string;
}

/** The toolkit has no slider, so this is the browser's own, over a list of values. */
function slider({ label, values, start, describe }: SliderOptions, onMove: () => void): Slider {
  const stops = [...new Set([...values, start])].sort((a, b) => a - b);
  const input = Object.assign(element("input"), { type: "range", min: "0", max: `${stops.length - 1}` });
  const readout = element("output");
  const value = (): number => stops[input.valueAsNumber];
  const describeValue = (): void => {
    readout.value = describe(value());
    input.ariaValueText = readout.value;
  };
  const reset = (): void => {
    input.valueAsNumber = stops.indexOf(start);
    describeValue();
  };
  input.ariaLabel = label;
  input.addEventListener("input", describeValue);
  input.addEventListener("input", onMove);
  reset();
  const row = element("label", "mll-slider", element("span", "", label), input, readout);
  return { row, value, moved: () => value() !== start, reset };
}

export interface SliderActions {
  explore(change: Exploration): void;
  write(change: Exploration): void;
}

/** Sliders for luminosity, signal yield and level, over the results that follow them. */
export class Sliders {
  readonly root: HTMLElement;
  readonly #actions: SliderActions;
  readonly #origin: ExploredCard[];
  readonly #sliders: { luminosity: Slider; signal: Slider; level?: Slider };
  readonly #headlines = element("div", "mll-explored");
  readonly #warnings = element("div");
  readonly #plots = new PlotGrid();
  readonly #writeButton = button("Write to Notebook", () => this.#actions.write(this.#change()), {
    appearance: "primary",
  });

  constructor({ cards, luminosityInvFb, level }: SliderOrigin, actions: SliderActions) {
    this.#actions = actions;
    this.#origin = cards;
    const times = (factor: number): string => `× ${factor}`;
    const luminosity = (factor: number): string =>
      luminosityInvFb === undefined ? times(factor) : `${formatNumber(factor * luminosityInvFb)} fb⁻¹`;
    const percent = (share: number): string => `${formatNumber(100 * share)}%`;
    const make = (options: SliderOptions): Slider => slider(options, () => this.#follow());
    this.#sliders = {
      luminosity: make({ label: "Luminosity", values: FACTORS, start: 1, describe: luminosity }),
      signal: make({ label: "Signal yield", values: FACTORS, start: 1, describe: times }),
      ...(level && { level: make({ label: "Level", values: LEVELS, start: level, describe: percent }) }),
    };
    const rows = Object.values(this.#sliders).map(({ row }) => row);
    const reset = button("Reset", () => this.#reset(), { appearance: "secondary" });
    const buttons = element("div", "mll-buttons", this.#writeButton, reset);
    this.root = element("section", "mll-sliders", ...rows, this.#headlines, this.#plots.root, this.#warnings, buttons);
    // The first answer has to load the events, so it is asked for as soon as a slider is likely to move.
    for (const event of ["pointerenter", "focusin"]) {
      this.root.addEventListener(event, () => actions.explore(this.#change()), { once: true });
    }
    this.#follow();
  }

  /** Where the sliders are back at the start, the stored results stand: they come from more toys. */
  receive(cards: ExploredCard[], error?: string): void {
    if (this.#moved) this.#show(cards, error);
  }

  get #moved(): boolean {
    return Object.values(this.#sliders).some((each) => each.moved());
  }

  #show(cards: ExploredCard[], error?: string): void {
    const lines = cards.map(({ name, report }) => element("p", "", element("b", "", name), ` ${report.headline}`));
    fill(this.#headlines, ...lines);
    fill(this.#warnings, warningList(error ? [error] : []));
    this.#plots.show(cards.at(-1)?.report.plots.filter(({ id }) => id === "significance") ?? []);
  }

  #change(): Exploration {
    const { luminosity, signal, level } = this.#sliders;
    return { luminosityFactor: luminosity.value(), signalFactor: signal.value(), level: level?.value() };
  }

  #follow(): void {
    this.#writeButton.disabled = !this.#moved;
    if (this.#moved) this.#actions.explore(this.#change());
    else this.#show(this.#origin);
  }

  #reset(): void {
    for (const each of Object.values(this.#sliders)) each.reset();
    this.#follow();
  }
}
