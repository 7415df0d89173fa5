import { cardText, freeName, oneOrList } from "../language/card-text.ts";

/** One physical process, as the user described it. */
export interface ProcessAnswers {
  name: string;
  /** Relative to the notebook. */
  files: string[];
  tree?: string;
  /** Picks the process out of a file that holds both classes. */
  cut?: string;
  weight?: string;
  generator_weight?: string;
  /** Absent where the weights, or the files themselves, give the rate. */
  rate?: { yield: number } | { cross_section: string };
}

export interface AnalysisAnswers {
  signal: ProcessAnswers[];
  background: ProcessAnswers[];
  features: string[];
  /** The columns that the features need, which all samples share. */
  define: Record<string, string>;
  luminosity?: string;
}

const cell = (...cards: string[]): string => `\`\`\`mll\n${cards.join("\n---\n")}\n\`\`\``;

const namesOf = (processes: ProcessAnswers[]): string | string[] => oneOrList(processes.map(({ name }) => name));

const keysOf = ({ name: _name, files, tree, rate, ...keys }: ProcessAnswers): Record<string, unknown> => ({
  file: oneOrList(files),
  tree,
  ...keys,
  ...rate,
});

function sampleCard(process: ProcessAnswers, selection: string): string {
  const comments = {
    weight: process.rate ? "relative; the rate below sets the total" : "in expected events",
    yield: "expected events, after any cut",
    cross_section: "before any cut",
  };
  return cardText({ sample: process.name, selection, ...keysOf(process) }, comments);
}

/** The text of a commented notebook that goes from the user's files to a limit. */
export function analysisNotebook({ signal, background, features, define, luminosity }: AnalysisAnswers): string {
  const parameters = luminosity ? [cardText({ parameters: { luminosity } })] : [];
  const taken = [...signal, ...background].map(({ name }) => name);
  const [selection, table] = ["preselection", "backgrounds"].map((name) => freeName(name, taken));
  const shared = cardText({ selection, define: Object.keys(define).length > 0 ? define : undefined });
  const processes = Object.fromEntries(background.map((process) => [process.name, keysOf(process)]));
  const backgrounds =
    background.length > 1 ? cardText({ sample: table, selection, processes }) : sampleCard(background[0], selection);
  const classifier = cardText({
    classifier: "score",
    signal: namesOf(signal),
    background: background.length > 1 ? table : background[0].name,
    features,
  });
  const blocks = [
    "# Analysis",
    "Edit a cell and run it again: only what depends on it is recomputed. Ctrl+Space lists what may go at the cursor.",
    "## Events",
    "All the samples share one selection. Give it `cut:` to select events, and `define:` to make new columns.",
    cell(...parameters, shared, ...signal.map((process) => sampleCard(process, selection)), backgrounds),
    "## Classifier",
    "It learns to tell signal from background. Every event is scored by a model that did not train on it.",
    cell(classifier),
    "## Likelihood",
    "The score's distributions make the likelihood. Add `systematics:` for uncertainties, and `observed:` for data.",
    cell(cardText({ likelihood: "search", classifier: "score" })),
    "## Significance and limit",
    "μ multiplies the signal's rate, so a limit below 1 excludes the signal as given. The side panel has sliders.",
    cell(
      cardText({ significance: "reach", likelihood: "search" }),
      cardText({ limit: "upper_limit", likelihood: "search" }),
    ),
  ];
  return `${blocks.join("\n\n")}\n`;
}
