import type { ColumnInfo } from "../../events/columns.ts";

export interface FeatureChoice {
  expression: string;
  ticked: boolean;
  /** Why it is unticked. */
  reason?: string;
}

/** Columns that would let a classifier tell the files apart without learning any physics, by the words in a name. */
const SUSPECTS: [reason: string, words: RegExp][] = [
  [
    "a weight",
    /weight|\b(wt|wgt|evtw|xs|xsec|cross section|sf|scale factor|kfactor)\b|^w( ?\d*|.*\b(up|down|nom\w*))$/,
  ],
  ["a label", /label|\b(class|target|truth|signal|sig|bkg|background|process|dsid|sample|is mc|is data)\b|^y$/],
  [
    "an event number",
    /\b(events?|evt|run|lumi|luminosity|entry|index|idx|row|id|unnamed)\b|(event|run|channel) ?num|^$/,
  ],
  ["generator truth", /^(gen|lhe|mc|true|generator)\b/],
];
const WEIGHT = SUSPECTS[0][0];

/** With more candidates than this, as in NanoAOD, ticking a few is quicker than unticking the rest. */
const MOST_TICKED = 60;

/** `genWeight` gives "gen weight", and `MC_event_ID` gives "mc event id". */
const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();

const suspicionOf = (name: string): string | undefined => SUSPECTS.find(([, words]) => words.test(wordsOf(name)))?.[0];

const isUsable = (column: ColumnInfo): boolean => column.type === "number" && !column.unsupported;

/** A column as it is written in an expression. */
export const columnExpression = (name: string): string =>
  /^[A-Za-z_]\w*(\.\w+)*$/.test(name) && !/^(and|or|not|true|false)$/i.test(name) ? name : `\`${name}\``;

/** The first two entries of a list. An LHE record starts with the incoming partons, which no detector sees. */
function leadingEntries(name: string): FeatureChoice[] {
  const isParticle = name.startsWith("particles.");
  const list = isParticle ? `${name}[particles.status == 1]` : columnExpression(name);
  const reason = isParticle && !/\.(pt|eta|phi)$/.test(name) ? "generator truth" : suspicionOf(name);
  return [0, 1].map((place) => ({ expression: `${list}[${place}]`, ticked: !reason, reason }));
}

/** The columns that every file has. */
export const commonColumns = ([first, ...others]: ColumnInfo[][]): ColumnInfo[] =>
  first.filter(({ name, list }) => others.every((columns) => columns.some((c) => c.name === name && c.list === list)));

export function featureChoices(columns: ColumnInfo[]): FeatureChoice[] {
  const choices = columns.filter(isUsable).flatMap(({ name, list }): FeatureChoice[] => {
    if (list) return leadingEntries(name);
    const reason = suspicionOf(name);
    return [{ expression: columnExpression(name), ticked: !reason, reason }];
  });
  const tooMany = choices.filter(({ ticked }) => ticked).length > MOST_TICKED;
  return tooMany ? choices.map((choice) => ({ ...choice, ticked: false })) : choices;
}

/** The columns that may hold the events' weights, as expressions. */
export const weightChoices = (columns: ColumnInfo[]): string[] =>
  columns
    .filter((column) => isUsable(column) && suspicionOf(column.name) === WEIGHT)
    .map(({ name, list }) => `${columnExpression(name)}${list ? "[0]" : ""}`);
