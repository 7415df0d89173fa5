import type { Plot } from "../src/cards/plot.ts";
import { element } from "./dom.ts";
import { type PlotActions, PlotElement } from "./plot.ts";

/** Plots side by side. Each keeps its place and its old picture until the new one is drawn. */
export class PlotGrid {
  readonly root = element("div", "mll-plots");
  readonly #actions: PlotActions;
  readonly #shown: PlotElement[] = [];

  constructor(actions: PlotActions = {}) {
    this.#actions = actions;
  }

  show(plots: Plot[]): void {
    for (const spare of this.#shown.splice(plots.length)) spare.remove();
    plots.forEach((plot, index) => {
      this.#shown[index] ??= this.root.appendChild(new PlotElement(this.#actions));
      this.#shown[index].show(plot);
    });
  }
}
