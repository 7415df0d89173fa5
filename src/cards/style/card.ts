import * as z from "zod";
import { type CardResult, defineCard } from "../card.ts";
import { oneOrMany } from "../fields.ts";
import { LEGEND_PLACES, type Tone } from "../plot.ts";

const text = z.union([z.string(), z.number().transform(String)]);

/** These follow the theme, so that black is white on a dark page. */
const NAMED_COLOURS = {
  blue: 0,
  orange: 1,
  purple: 2,
  grey: 3,
  gray: 3,
  cyan: 4,
  brown: 5,
  olive: 6,
  magenta: 8,
  red: "signal",
  violet: "signal-1",
  green: "signal-2",
  yellow: "outer",
  black: "ink",
} satisfies Record<string, Tone>;

const COLOUR_HELP = `A colour is one of ${Object.keys(NAMED_COLOURS).join(", ")}, or a code in quotes such as "#5790fc".`;

const colour = z
  .string(COLOUR_HELP)
  .regex(new RegExp(`^(#[\\da-f]{3}|#[\\da-f]{6}|${Object.keys(NAMED_COLOURS).join("|")})$`, "i"), COLOUR_HELP)
  .transform((name) => (NAMED_COLOURS[name.toLowerCase() as keyof typeof NAMED_COLOURS] ?? name) as Tone);

const end = z.number().nullable();

const axis = z
  .strictObject({
    title: text.optional().describe("In place of the axis's own title."),
    range: z
      .tuple([end, end])
      .refine(([low, high]) => (low ?? -Infinity) < (high ?? Infinity), "Write the lower end of a range first.")
      .optional()
      .describe("The lower and the upper end. An end that is `null` follows what is drawn."),
    log: z.boolean().optional().describe("Whether the axis is logarithmic."),
  })
  .refine(({ log, range = [] }) => !log || range.every((at) => at === null || at > 0), {
    path: ["range"],
    message: "A logarithmic axis cannot reach zero. Give it positive ends, or null.",
  });

const SIZE_HELP = "A size is the frame's width and height in points, from 100 to 2000, such as [450, 350].";
const points = z.number().min(100, SIZE_HELP).max(2000, SIZE_HELP);

/** What may be said of all figures, or of one. */
const look = {
  heading: text.optional().describe("A line above the frame at the right, such as the energy and the luminosity."),
  experiment: text.optional().describe("A line above the frame at the left, such as `\\textbf{CMS} Simulation`."),
  labels: z
    .record(z.string().min(1), text)
    .default({})
    .describe("Text in a figure (a name, an axis title or a legend entry) → what to show in its place."),
  colours: z.record(z.string().min(1), colour).default({}).describe("A sample or a legend entry → its colour."),
  hide: oneOrMany(text).optional().describe("Leaves out the curves whose legend entries hold one of these phrases."),
  size: z
    .tuple([points, points])
    .optional()
    .describe("The frame's width and height in points. The type keeps its size."),
  legend: z.enum(LEGEND_PLACES).optional().describe("By default, the legend goes where it covers nothing."),
};

const figure = z.strictObject({
  ...look,
  show: oneOrMany(text).optional().describe("Keeps only the curves whose legend entries hold one of these phrases."),
  x: axis.optional().describe("The horizontal axis."),
  y: axis.optional().describe("The vertical axis."),
  z: axis.optional().describe("The colour scale of a map."),
  lower: axis.optional().describe("The vertical axis of the lower panel, such as a ratio's."),
});

const schema = z.strictObject({
  ...look,
  figures: z
    .record(z.string().min(1), figure)
    .default({})
    .describe("`CARD/FIGURE`, `CARD` for all of its figures, or `*/FIGURE` for that of every card → settings for it."),
});

export type Style = z.output<typeof schema>;
export type FigureLook = z.output<typeof figure>;

/** The card and the figure that a key of `figures` names. Either is absent where the key means any. */
export function addressOf(key: string, isCard: (name: string) => boolean): { card?: string; id?: string } {
  const [, card = key, id] = (isCard(key) ? null : /^(.*)\/([^/]+)$/.exec(key)) ?? [];
  return { card: card === "*" ? undefined : card, id };
}

export const styleCard = defineCard({
  kind: "style",
  summary: "Labels, colours, ranges and curves for the figures of the notebook. Changing them computes nothing again.",
  example: `style: paper
heading: \\sqrt{s} = 14 TeV, 3 ab^{-1}
labels: {zprime: "Z′ → ee", mass: "Z′ mass [GeV]"}
colours: {zprime: red}
hide: paper's rule`,
  schema,
  async plan(style, { scanner, problem }) {
    const isCard = (name: string): boolean => scanner.kindOf(name) !== undefined;
    for (const key of Object.keys(style.figures)) {
      const { card } = addressOf(key, isCard);
      if (card === undefined || isCard(card)) continue;
      const remedy = 'Name a card, one of its figures as CARD/FIGURE, or a figure of every card as "*/FIGURE".';
      problem(["figures", key], `There is no card named "${card}". ${remedy}`);
    }
    return { product: style, run: async (): Promise<CardResult> => ({ warnings: [] }) };
  },
  report: () => ({ headline: "The look of this notebook's figures", quantities: [], tables: [], plots: [] }),
});
