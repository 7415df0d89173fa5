import { parse, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile } from "vega-lite";
import { Handler } from "vega-tooltip";
import type { Plot } from "../src/cards/plot.ts";
import { latestOnly } from "../src/extension/latest.ts";
import { toSpec } from "../src/figures/spec.ts";
import type { ThemeName } from "../src/figures/themes.ts";
import { button, checkbox } from "./controls.ts";
import { element, fill } from "./dom.ts";
import { KEY_MOVES, movedDomain, ZOOM_HELP } from "./zoom.ts";

export interface PlotActions {
  open?(plot: string): void;
  save?(plot: string, log: boolean): void;
}

const THEMES: Record<string, ThemeName | undefined> = {
  "vscode-dark": "dark",
  "vscode-high-contrast": "contrast-dark",
  "vscode-high-contrast-light": "contrast-light",
};

const tooltips = new Handler({ id: "mll-tooltip", disableDefaultStyle: true });

/** One figure with its controls. It is drawn when it has a width, and again when that or the theme changes. */
export class PlotElement extends HTMLElement {
  readonly #title = element("span", "mll-note");
  readonly #canvas = element("div", "mll-canvas");
  readonly #logBox = checkbox("Log", () => this.#zoomTo(undefined));
  readonly #header: HTMLElement;
  readonly #resizes = new ResizeObserver(() => this.#draw());
  readonly #themeChanges = new MutationObserver(() => this.#draw());
  #plot: Plot | undefined;
  /** The axes as the keyboard has moved them. Vega itself follows the mouse. */
  #axes: Pick<Plot, "x" | "y"> | undefined;
  #view: View | undefined;
  /** All that the picture was drawn from. */
  #drawnFrom = "";

  constructor({ open, save }: PlotActions) {
    super();
    const id = (): string => this.#plot?.id ?? "";
    const controls = element(
      "div",
      "mll-buttons",
      this.#logBox,
      open && button("Open", () => open(id()), { description: "Open plot in panel" }),
      save && button("Export", () => save(id(), this.#logBox.checked), { description: "Export this figure" }),
    );
    this.#header = element("div", "mll-header", this.#title, controls);
    Object.assign(this.#canvas, { tabIndex: 0, role: "img" });
    this.#canvas.addEventListener("keydown", (event) => this.#steer(event));
    this.#canvas.addEventListener("dblclick", () => this.#zoomTo(undefined));
    this.#title.title = ZOOM_HELP;
  }

  connectedCallback(): void {
    fill(this, this.#header, this.#canvas);
    this.#resizes.observe(this);
    this.#themeChanges.observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
  }

  disconnectedCallback(): void {
    this.#resizes.disconnect();
    this.#themeChanges.disconnect();
    this.#view?.finalize();
    this.#drawnFrom = "";
  }

  show(plot: Plot): void {
    const isAnother = plot.id !== this.#plot?.id;
    this.#plot = plot;
    if (isAnother) {
      this.#logBox.checked = plot.y.log ?? false;
      this.#axes = undefined;
    }
    this.dataset.plot = plot.id;
    this.#title.textContent = plot.title;
    this.#logBox.hidden = plot.y.categories !== undefined;
    this.#canvas.ariaLabel = `${plot.title}: ${plot.y.title} against ${plot.x.title}. ${ZOOM_HELP}`;
    void this.#draw();
  }

  #zoomTo(axes: Pick<Plot, "x" | "y"> | undefined): void {
    this.#axes = axes;
    void this.#draw();
  }

  #steer(event: KeyboardEvent): void {
    const [move, view, plot] = [KEY_MOVES[event.key], this.#view, this.#plot];
    if (!move || !view || !plot || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // The notebook would otherwise take the arrow keys, and move to another cell.
    event.stopPropagation();
    if (move === "reset") {
      this.#drawnFrom = "";
      this.#zoomTo(undefined);
      return;
    }
    const log = this.#logBox.checked;
    // Vega-Lite names the scales of stacked panels by their place.
    const [x, y] = ["x", plot.lower ? "concat_0_y" : "y"].map((scale) => view.scale(scale).domain());
    this.#zoomTo({
      x: { ...plot.x, domain: movedDomain(x, plot.x.log, move.zoom, move.x) },
      y: { ...plot.y, log, domain: movedDomain(y, log, move.zoom, move.y) },
    });
  }

  readonly #draw = latestOnly(async () => {
    if (!this.#plot || this.clientWidth === 0) return;
    const theme = THEMES[document.body.dataset.vscodeThemeKind ?? ""] ?? "light";
    const font = getComputedStyle(this).fontFamily;
    const options = { theme, font, width: this.clientWidth, log: this.#logBox.checked, interactive: true };
    const plot = { ...this.#plot, ...this.#axes };
    const drawnFrom = JSON.stringify([plot, options]);
    if (drawnFrom === this.#drawnFrom) return;
    this.#drawnFrom = drawnFrom;
    try {
      // Interpreted, since the content security policy forbids compiling expressions to code.
      const runtime = parse(compile(toSpec(plot, options)).spec, undefined, { ast: true });
      const container = element("div");
      const view = new View(runtime, {
        container,
        renderer: "svg",
        expr: expressionInterpreter,
        tooltip: tooltips.call,
      });
      await view.hover().runAsync();
      this.#view?.finalize();
      this.#view = view;
      fill(this.#canvas, container);
    } catch (error) {
      fill(this.#canvas, `This figure cannot be drawn. ${error}`);
    }
  });
}

customElements.define("mll-plot", PlotElement);
