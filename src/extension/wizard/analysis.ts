import { Document, isSeq } from "yaml";

/** One physical process, as the user described it. */
export interface ProcessAnswers {
  /** Relative to the notebook. */
  files: string[];
  tree?: string;
  weight?: string;
  /** Absent where the weights, or the files themselves, give the rate. */
  rate?: { yield: number } | { cross_section: string };
}

export interface AnalysisAnswers {
  signal: ProcessAnswers[];
  background: ProcessAnswers[];
  features: string[];
  luminosity?: string;
}

/** A card as YAML. The library quotes whatever needs it, and short lists go on one line. */
function card(keys: Record<string, unknown>, comments: Record<string, string> = {}): string {
  const document = new Document(keys);
  for (const key of Object.keys(keys)) {
    const node = document.get(key, true);
    if (isSeq(node)) node.flow = JSON.stringify(keys[key]).length < 90;
    if (node && comments[key]) Object.assign(node, { comment: ` ${comments[key]}` });
  }
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 }).trimEnd();
}

const cell = (...cards: string[]): string => `\`\`\`mll\n${cards.join("\n---\n")}\n\`\`\``;

const oneOrList = (items: string[]): string | string[] => (items.length === 1 ? items[0] : items);

const namesOf = (role: string, processes: ProcessAnswers[]): string[] =>
  processes.map((_, index) => (processes.length === 1 ? role : `${role}_${index + 1}`));

function sampleCards(role: string, processes: ProcessAnswers[]): string[] {
  const names = namesOf(role, processes);
  return processes.map(({ files, tree, weight, rate }, index) =>
    card(
      {
        sample: names[index],
        file: oneOrList(files.map((file) => file.replaceAll("$", () => "$$"))),
        tree,
        weight,
        ...rate,
      },
      {
        weight: rate ? "relative; the next line sets the total" : "in expected events",
        yield: "expected events, after any cut",
        cross_section: "before any cut",
      },
    ),
  );
}

/** The text of a commented notebook that goes from the user's files to a limit. */
export function analysisNotebook({ signal, background, features, luminosity }: AnalysisAnswers): string {
  const parameters = luminosity ? [card({ parameters: { luminosity } })] : [];
  const classifier = card({
    classifier: "score",
    signal: oneOrList(namesOf("signal", signal)),
    background: oneOrList(namesOf("background", background)),
    features,
  });
  const blocks = [
    "# Analysis",
    "Edit a cell and run it again: only what depends on it is recomputed. Ctrl+Space lists what may go at the cursor.",
    "## Events",
    "Each sample is one process. Add `cut:` to select events, and `define:` to make new columns.",
    cell(...parameters, ...sampleCards("signal", signal), ...sampleCards("background", background)),
    "## Classifier",
    "It learns to tell signal from background. Every event is scored by a model that did not train on it.",
    cell(classifier),
    "## Likelihood",
    "The score's distributions make the likelihood. Add `systematics:` for uncertainties, and `observed:` for data.",
    cell(card({ likelihood: "search", classifier: "score" })),
    "## Significance and limit",
    "μ multiplies the signal's rate, so a limit below 1 excludes the signal as given. The side panel has sliders.",
    cell(card({ significance: "reach", likelihood: "search" }), card({ limit: "upper_limit", likelihood: "search" })),
  ];
  return `${blocks.join("\n\n")}\n`;
}
