import type { Tone } from "../cards/plot.ts";

export const THEME_NAMES = ["journal", "light", "dark", "contrast-light", "contrast-dark"] as const;
export type ThemeName = (typeof THEME_NAMES)[number];

export interface Theme {
  paper: string;
  ink: string;
  muted: string;
  /** For backgrounds, and for any series of curves. */
  series: string[];
  /** None of these is in `series`, so that a signal's line shows against any stack. */
  signals: string[];
  inner: string;
  outer: string;
  lineWidth: number;
  /** Of the numbers along an axis. */
  fontSize: number;
}

// Petroff's palettes of six, ten and eight colours (arXiv:2107.02270), which colour-blind readers can tell apart.
const SERIES = ["#5790fc", "#f89c20", "#964a8b", "#9c9ca1", "#92dadd", "#a96b59", "#b9ac70", "#717581", "#c849a9"];

const light: Theme = {
  paper: "#ffffff",
  ink: "#1f1f1f",
  muted: "#737373",
  series: SERIES,
  signals: ["#e42536", "#7a21dd", "#00795c", "#1845fb", "#e76300", "#5c3a21"],
  inner: "#4cc35a",
  outer: "#ffe14d",
  lineWidth: 1.8,
  fontSize: 12,
};
const dark: Theme = {
  ...light,
  paper: "#1f1f1f",
  ink: "#e8e8e8",
  muted: "#a0a0a0",
  series: SERIES.with(2, "#b765ab").with(7, "#858a98"),
  signals: ["#ff5c69", "#b98aff", "#3fd0a2", "#c2d4ff", "#ffe066", "#ffc2a1"],
  inner: "#23793a",
  outer: "#9a8516",
};

export const THEMES: Record<ThemeName, Theme> = {
  journal: { ...light, ink: "#000000", lineWidth: 2, fontSize: 16 },
  light,
  dark,
  "contrast-light": { ...light, ink: "#000000", muted: "#4d4d4d", lineWidth: 2.5 },
  "contrast-dark": { ...dark, paper: "#000000", ink: "#ffffff", muted: "#c8c8c8", lineWidth: 2.5 },
};

export function colourOf(tone: Tone, theme: Theme): string {
  if (typeof tone === "number") return theme.series[tone % theme.series.length];
  if (tone === "background") return theme.series[0];
  if (tone === "ink" || tone === "muted" || tone === "inner" || tone === "outer") return theme[tone];
  return tone.startsWith("#") ? tone : theme.signals[Number(tone.split("-")[1] ?? 0) % theme.signals.length];
}
