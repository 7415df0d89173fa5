import type { Tone } from "../cards/plot.ts";

export const THEME_NAMES = ["journal", "light", "dark", "contrast-light", "contrast-dark"] as const;
export type ThemeName = (typeof THEME_NAMES)[number];

export interface Theme {
  paper: string;
  ink: string;
  muted: string;
  /** Absent where a figure has no grid. */
  grid?: string;
  /** Signal and background come first. */
  series: string[];
  inner: string;
  outer: string;
  lineWidth: number;
  fontSize: number;
}

// From the palette of Okabe and Ito, which colour-blind readers can tell apart, lightened for dark paper.
const ON_LIGHT = ["#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#6A3D9A", "#8C6D31"];
const ON_DARK = ["#FF8F4D", "#56B4E9", "#3FD0A2", "#E89AC7", "#F0D042", "#A6D8F5", "#B69AE0", "#C9A86A"];

const light: Theme = {
  paper: "#ffffff",
  ink: "#1f1f1f",
  muted: "#737373",
  grid: "#e8e8e8",
  series: ON_LIGHT,
  inner: "#4CC35A",
  outer: "#FFE14D",
  lineWidth: 1.8,
  fontSize: 12,
};
const dark: Theme = {
  ...light,
  paper: "#1f1f1f",
  ink: "#e8e8e8",
  muted: "#a0a0a0",
  grid: "#363636",
  series: ON_DARK,
  inner: "#23793A",
  outer: "#9A8516",
};

export const THEMES: Record<ThemeName, Theme> = {
  journal: { ...light, ink: "#000000", grid: undefined, fontSize: 13 },
  light,
  dark,
  "contrast-light": { ...light, ink: "#000000", muted: "#4d4d4d", grid: undefined, lineWidth: 2.5 },
  "contrast-dark": { ...dark, paper: "#000000", ink: "#ffffff", muted: "#c8c8c8", grid: undefined, lineWidth: 2.5 },
};

export function colourOf(tone: Tone, theme: Theme): string {
  if (typeof tone === "number") return theme.series[tone % theme.series.length];
  if (tone === "signal" || tone === "background") return theme.series[tone === "signal" ? 0 : 1];
  return theme[tone];
}
