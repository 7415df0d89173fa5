import type { CardHeading, CardRequest, CardView, ResultView } from "../src/extension/messages.ts";
import { button } from "./controls.ts";
import { element, fill, foldable } from "./dom.ts";
import { PlotGrid } from "./plot.ts";
import { foldedProvenance, foldedTable, quantityList, warningList } from "./report.ts";
import { typesetNote } from "./typeset.ts";

const STATE_LABELS: Record<CardHeading["state"], string> = {
  fresh: "Up to date",
  stale: "Stale",
  new: "Not run",
  invalid: "Problem",
  running: "Running",
  failed: "Failed",
  blocked: "Blocked",
  unfinished: "Stopped",
  checking: "Checking",
};

export const canRun = (state: CardHeading["state"]): boolean =>
  ["stale", "new", "failed", "blocked", "unfinished"].includes(state);

/** Further plots are folded away, and drawn only when opened. */
const PLOTS_IN_VIEW = 4;

export const stateBadge = (state: CardHeading["state"]): HTMLElement =>
  element("span", `mll-state mll-${state}`, STATE_LABELS[state]);

/** What the side panel adds to a card. */
interface Additions {
  action?: HTMLElement;
  underNumbers?: HTMLElement;
}

/** One card's result, in a cell or in the side panel. It is updated in place, so that the page does not jump. */
export class Card {
  readonly root: HTMLElement;
  readonly #heading = element("div", "mll-heading");
  readonly #progress = element("progress", "mll-progress");
  readonly #numbers = element("div", "mll-result");
  readonly #details = element("div", "mll-result mll-folds");
  readonly #plots: PlotGrid;
  readonly #furtherPlots: PlotGrid;
  readonly #furtherFold: HTMLElement;
  readonly #runButton: HTMLElement;
  #view: CardView | undefined;

  constructor(send: (request: CardRequest) => void, { action, underNumbers }: Additions = {}) {
    const name = (): string => this.#view?.name ?? "";
    const plotActions = {
      open: (plot: string) => send({ type: "openPlot", name: name(), plot }),
      save: (plot: string, log: boolean) => send({ type: "export", name: name(), plot, log }),
    };
    this.#plots = new PlotGrid(plotActions);
    this.#furtherPlots = new PlotGrid(plotActions);
    this.#furtherFold = foldable("More figures", this.#furtherPlots.root);
    this.#runButton = button("Run", () => send({ type: "run", name: name() }), { appearance: "secondary" });
    this.#heading.role = "status";
    this.#progress.ariaLabel = "Progress";
    const header = element("header", "mll-header", this.#heading, this.#runButton, action);
    const body = [this.#numbers, underNumbers, this.#plots.root, this.#furtherFold, this.#details];
    this.root = element("section", "mll mll-card", header, this.#progress, ...body);
  }

  show(view: CardView): void {
    const previous = this.#view;
    this.#view = view;
    this.#holdHeight(view, previous);
    Object.assign(this.root.dataset, { card: view.name, state: view.state });
    this.#showHeading(view);
    if (view.result?.key !== previous?.result?.key || view.name !== previous?.name) this.#showResult(view.result);
    // Another card's plots must not inherit the pictures or the zoom of these.
    if (view.name !== previous?.name) for (const grid of [this.#plots, this.#furtherPlots]) grid.show([]);
    const plots = view.result?.report.plots ?? [];
    this.#plots.show(view.preview ?? plots.slice(0, PLOTS_IN_VIEW));
    this.#plots.root.classList.toggle("mll-result", !view.preview);
    this.#furtherPlots.show(plots.slice(PLOTS_IN_VIEW));
    this.#furtherFold.hidden = plots.length <= PLOTS_IN_VIEW;
  }

  /** A preview has fewer plots than the result that it stands in for. */
  #holdHeight(view: CardView, previous: CardView | undefined): void {
    const holds = view.state === "running" && view.name === previous?.name;
    this.root.style.minHeight = holds ? `${this.root.offsetHeight}px` : "";
  }

  #showHeading({ kind, name, state, note, progress }: CardView): void {
    const said = typesetNote(note);
    said.title = note;
    fill(this.#heading, element("span", "mll-kind", kind), element("b", "", name), stateBadge(state), said);
    this.#runButton.hidden = !canRun(state);
    if (progress?.fraction === undefined) this.#progress.removeAttribute("value");
    else this.#progress.value = progress.fraction;
  }

  #showResult(result: ResultView | undefined): void {
    const quantities = quantityList(result?.report.quantities ?? []);
    // A notebook has many samples, and the headline of each says the most of it.
    const isBrief = this.#view?.kind === "sample" && this.root.closest(".mll-side-panel") === null;
    fill(this.#numbers, warningList(result?.warnings ?? []), !isBrief && quantities);
    const tables = result?.report.tables.map(foldedTable) ?? [];
    // A cutflow has nothing to show but its table.
    if (this.#view?.kind === "cutflow") tables[0]?.toggleAttribute("open", true);
    fill(
      this.#details,
      result && isBrief && foldable("Summary", quantities),
      ...tables,
      result && foldedProvenance(result.provenance),
    );
  }
}
