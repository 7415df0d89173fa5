import type { TopLevelSpec } from "vega-lite";
import type { Plot } from "../cards/plot.ts";
import { axisOf, DECADE_LABELS, type Fragment, type Scale, scaleOf } from "./axes.ts";
import { CHARACTER_WIDTH, legendOf } from "./legend.ts";
import { type Canvas, marksOf, tooltipLayer } from "./marks.ts";
import { type Drawn, stack } from "./points.ts";
import { THEMES, type Theme, type ThemeName } from "./themes.ts";

export interface SpecOptions {
  theme: ThemeName;
  /** Of the whole figure, roughly, in pixels. */
  width?: number;
  /** Overrides whether the y axis is logarithmic. */
  log?: boolean;
  /** Tooltips, dragging, and zoom by Ctrl or Cmd and the wheel, on the page's own background and with no title. */
  interactive?: boolean;
  font?: string;
}

/** The font that ships with MLL for PNG and PDF. It has Greek letters, superscripts and mathematical signs. */
export const FIGURE_FONT = "DejaVu Sans";

const DEFAULT_WIDTH = 540;
const LOWER_HEIGHT = 80;
const ZOOM = { type: "interval", zoom: "wheel![event.ctrlKey || event.metaKey]" };

interface Panel extends Canvas {
  drawn: Drawn[];
  width: number;
  height: number;
  /** Whether the x axis has its labels here, and not on a panel below. */
  isLowest: boolean;
}

function panelSpec(panel: Panel, options: SpecOptions, over: Fragment[], zoomName: string): Fragment {
  const isJournal = options.theme === "journal";
  const tickSize = isJournal ? -7 : 5;
  const bare = { title: null, labels: false };
  const frame = (x: Fragment, y: Fragment): Fragment => {
    const channel = (field: string, scale: Scale, length: number, axis: Fragment): Fragment => ({
      field,
      type: "quantitative",
      scale: { ...(scale.log ? { type: "log" } : { zero: false }), domain: scale.domain, nice: false },
      axis: { ...axisOf(scale, `${field}Names`, length, tickSize), zindex: isJournal ? 1 : 0, ...axis },
    });
    const encoding = { x: channel("x", panel.x, panel.width, x), y: channel("y", panel.y, panel.height, y) };
    return { data: { values: [] }, mark: { type: "point" }, encoding };
  };
  const zoom = {
    name: zoomName,
    select: { ...ZOOM, encodings: panel.y.categories ? ["x"] : ["x", "y"] },
    bind: "scales",
  };
  const slant = panel.x.categories ? { labelAngle: -40 } : {};
  const layer = [
    { ...frame(panel.isLowest ? slant : bare, { minExtent: 36 }), ...(options.interactive ? { params: [zoom] } : {}) },
    ...(isJournal ? [frame({ ...bare, orient: "top" }, { ...bare, orient: "right" })] : []),
    ...panel.drawn.flatMap((drawn) => marksOf(drawn, panel)),
    ...(options.interactive ? [tooltipLayer(panel.drawn, panel)] : []),
    ...over,
  ];
  return { width: panel.width, height: panel.height, layer, resolve: { axis: { x: "independent", y: "independent" } } };
}

function configOf(
  theme: Theme,
  { theme: name, width = DEFAULT_WIDTH, font = `${FIGURE_FONT}, Helvetica, Arial, sans-serif` }: SpecOptions,
): Fragment {
  const frame = name === "light" || name === "dark" ? theme.muted : theme.ink;
  const text = {
    labelColor: theme.ink,
    titleColor: theme.ink,
    labelFontSize: theme.fontSize,
    titleFontWeight: "normal",
  };
  // A narrow figure needs the room above its y axis for the legend too.
  const isNarrow = width < 420;
  const grid = { grid: theme.grid !== undefined, gridColor: theme.grid };
  return {
    font,
    aria: false,
    view: { stroke: frame },
    axis: {
      ...text,
      ...grid,
      titleFontSize: theme.fontSize + 1,
      titlePadding: 8,
      domainColor: frame,
      tickColor: frame,
      labelFlush: false,
    },
    legend: {
      ...text,
      titleFontSize: theme.fontSize,
      titleLimit: 0,
      layout: { top: { frame: isNarrow ? "bounds" : "group" } },
    },
    title: {
      color: theme.ink,
      subtitleColor: theme.ink,
      fontSize: theme.fontSize + 1,
      fontWeight: "normal",
      anchor: "start",
      frame: "group",
    },
  };
}

/** A journal's caption is the title, and a page shows the title itself. */
function titleOf({ title, heading }: Plot, options: SpecOptions): Fragment | undefined {
  if (options.theme === "journal" || options.interactive) return heading ? { text: heading } : undefined;
  return { text: title, subtitle: heading };
}

export function toSpec(plot: Plot, options: SpecOptions): TopLevelSpec {
  const theme = THEMES[options.theme];
  const names = plot.y.categories;
  const drawn = stack(plot.layers, names !== undefined);
  const lowerDrawn = stack(plot.lower?.layers ?? [], false);
  const namesWidth = Math.min(
    260,
    CHARACTER_WIDTH * theme.fontSize * Math.max(0, ...(names ?? []).map((name) => name.length)),
  );
  const colourBar = plot.layers.some((layer) => layer.mark === "cells") ? 80 : 0;
  const width = Math.round(Math.max(140, (options.width ?? DEFAULT_WIDTH) - Math.max(90, namesWidth + 40) - colourBar));
  const height = names
    ? Math.max(22, 10 * (plot.y.markersPerName ?? 1)) * names.length + 10
    : Math.round(Math.min(520, Math.max(170, 0.66 * width)));
  const x = scaleOf(plot.x, [...drawn, ...lowerDrawn], "x");
  const legend = legendOf([...plot.layers, ...(plot.lower?.layers ?? [])], theme, width + 40);

  const main: Panel = {
    x,
    y: scaleOf(plot.y, drawn, "y", options.log),
    theme,
    drawn,
    width,
    height,
    isLowest: !plot.lower,
  };
  const panels = [panelSpec(main, options, legend.layers, "zoom")];
  if (plot.lower) {
    const lower = {
      ...main,
      y: scaleOf(plot.lower.y, lowerDrawn, "y"),
      drawn: lowerDrawn,
      height: LOWER_HEIGHT,
      isLowest: true,
    };
    panels.push(panelSpec(lower, options, [], "zoomLower"));
  }
  const nameLists = [
    { name: "xNames", value: plot.x.categories ?? [] },
    { name: "yNames", value: names ?? [] },
  ];
  return {
    $schema: "https://vega.github.io/schema/vega-lite/v6.json",
    description: plot.title,
    title: titleOf(plot, options),
    background: options.interactive ? "transparent" : theme.paper,
    padding: 8,
    params: [legend.param, DECADE_LABELS, ...nameLists],
    config: configOf(theme, options),
    ...(plot.lower ? { vconcat: panels, spacing: 8, resolve: { scale: { x: "shared" } } } : panels[0]),
  } as unknown as TopLevelSpec;
}
