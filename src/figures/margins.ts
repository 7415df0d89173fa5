// Where the titles, names and headings stand around a frame.
import type { Axis, Plot } from "../cards/plot.ts";
import { plainText } from "../cards/style/tex.ts";
import { hasPowers, type Ticks } from "./axes.ts";
import { type Frame, pixelX, pixelY } from "./free-space.ts";
import { type PlacedLabel, TO_BASELINE } from "./labels.ts";
import type { Legend } from "./legend.ts";
import type { Lettering } from "./lettering/lettering.ts";
import type { Canvas } from "./marks.ts";
import type { Drawn } from "./points.ts";
import { colourOf, type Theme } from "./themes.ts";

const LONGEST_NAME = 60;
/** In degrees. */
const SLANT = 45;

// In font sizes.
const TITLE_SIZE = 1.15;
const NAME_SIZE = 0.9;
export const LABEL_GAP = 0.4;

export interface Typography {
  theme: Theme;
  lettering: Lettering;
}

export interface Panel extends Canvas {
  name: "main" | "lower";
  drawn: Drawn[];
  ticks: Record<"x" | "y", Ticks>;
  /** Whether the x axis has its labels here, and not on a panel below. */
  isLowest: boolean;
}

/** A title is set smaller where it would be longer than its axis. */
const titleOf = (
  text: string,
  length: number,
  { theme, lettering }: Typography,
): Pick<PlacedLabel, "text" | "size"> => ({
  text,
  size: Math.max(0.6 * theme.fontSize, Math.min(TITLE_SIZE * theme.fontSize, length / lettering.set(text).width)),
});

const namesOf = ({ categories = [] }: Axis): string[] =>
  categories.map((name) =>
    plainText(name).length > LONGEST_NAME ? `${plainText(name).slice(0, LONGEST_NAME - 1)}…` : name,
  );

export const widestName = (axis: Axis, { theme, lettering }: Typography): number =>
  NAME_SIZE * theme.fontSize * namesOf(axis).reduce((most, name) => Math.max(most, lettering.set(name).width), 0);

/** The numbers along an axis that Vega does not write itself, with their values. */
const powersOf = ({ major, labels }: Ticks): [text: string, value: number][] =>
  hasPowers(labels) ? labels.map((text, index) => [text, major[index]]) : [];

/** The names along the x axis, slanted where they would touch, and its title at the right end. */
export function bottomLabels(panel: Panel, type: Typography): PlacedLabel[] {
  const { x, width, height, theme } = panel;
  const [size, widest] = [NAME_SIZE * theme.fontSize, widestName(x, type)];
  const isSlanted = widest + size / 2 > pixelX(panel, 1) - pixelX(panel, 0) && x.categories !== undefined;
  const names = namesOf(x).map((text, index): PlacedLabel => {
    const place = { text, size, x: pixelX(panel, index), y: height + 1.2 * size };
    return isSlanted
      ? { ...place, x: place.x + size / 4, angle: -SLANT, align: "right" }
      : { ...place, align: "center" };
  });
  const below = 2.7 * theme.fontSize + (isSlanted ? widest * Math.sin((SLANT * Math.PI) / 180) : 0);
  return [
    ...powersOf(panel.ticks.x).map(
      ([text, value]): PlacedLabel => ({
        text,
        size: theme.fontSize,
        x: pixelX(panel, value),
        y: height + 1.3 * theme.fontSize,
        align: "center",
      }),
    ),
    ...names.filter((name) => name.x >= 0 && name.x <= width + size),
    { ...titleOf(x.title, width, type), x: width, y: height + below, align: "right" },
  ];
}

/** The names along the y axis, and its title at the top, `indent` to the left of the frame. */
export function leftLabels(panel: Panel, indent: number, type: Typography): PlacedLabel[] {
  const { y, height, theme, name } = panel;
  const beside = (text: string, value: number, size: number): PlacedLabel => ({
    text,
    size,
    x: -LABEL_GAP * theme.fontSize,
    y: pixelY(panel, value) + TO_BASELINE * size,
    align: "right",
  });
  const end = name === "main" ? ({ y: 0, align: "right" } as const) : ({ y: height / 2, align: "center" } as const);
  return [
    ...namesOf(y).map((text, index) => beside(text, index, NAME_SIZE * theme.fontSize)),
    ...powersOf(panel.ticks.y).map(([text, value]) => beside(text, value, theme.fontSize)),
    { ...titleOf(y.title, height, type), ...end, x: -indent - 1.1 * theme.fontSize, angle: -90 },
  ];
}

/** The notes of levels, at the right of the frame. One that would touch the one before it is left out. */
export function notesOf(panel: Panel): PlacedLabel[] {
  const size = 0.8 * panel.theme.fontSize;
  const notes: PlacedLabel[] = [];
  for (const { layer } of panel.drawn) {
    if (layer.mark !== "rule" || !layer.note) continue;
    const y = pixelY(panel, layer.at) + TO_BASELINE * size;
    const isClear = y > 0 && y < panel.height + size && notes.every((other) => Math.abs(other.y - y) > size);
    if (isClear)
      notes.push({ text: layer.note, size, x: panel.width + 4, y, colour: colourOf(layer.tone, panel.theme) });
  }
  return notes;
}

/** What stands above the frame, from the bottom up. */
export function topLabels(
  plot: Plot,
  { width }: Frame,
  legend: Legend | undefined,
  showsTitle: boolean,
  type: Typography,
): PlacedLabel[] {
  const { fontSize } = type.theme;
  const { heading = "", experiment = "" } = plot;
  const labels: PlacedLabel[] = [];
  let y = Math.min(0, legend?.box.top ?? 0) - 0.45 * fontSize;
  if (plot.upper) {
    labels.push({ ...titleOf(plot.upper.x.title, width, type), x: width, y: y - 1.5 * fontSize, align: "right" });
    y -= 3 * fontSize;
  }
  const [left, right] = [experiment, heading].map((text) => type.lettering.set(text).width);
  const size = Math.min(fontSize, width / (1.25 * left + right + 1));
  labels.push({ text: experiment, size: 1.25 * size, x: 0, y }, { text: heading, size, x: width, y, align: "right" });
  if (!showsTitle) return labels;
  return [
    ...labels,
    { ...titleOf(plot.title, width, type), x: 0, y: y - (heading || experiment ? 1.6 * fontSize : 0) },
  ];
}

/** The numbers of a second scale along the top, where Vega does not write them. */
export const upperNumbers = (panel: Panel, ticks: Ticks): PlacedLabel[] =>
  powersOf(ticks).map(([text, value]) => ({
    text,
    size: panel.theme.fontSize,
    x: pixelX(panel, value),
    y: -panel.theme.fontSize / 2,
    align: "center",
  }));
