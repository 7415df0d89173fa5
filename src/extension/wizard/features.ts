import type { ColumnInfo } from "../../events/columns.ts";

export interface FeatureChoice {
  expression: string;
  ticked: boolean;
  /** Why a classifier should not learn from it. */
  warning?: string;
  /** The columns that must be defined for it, in order. */
  define?: Record<string, string>;
}

const COUNTER =
  /\b(events?|evt|run|lumi|luminosity|entry|index|idx\w*|row|id|unnamed|dum\d|cleanmask)\b|(event|run|channel) ?num/;
const TRIGGER = /^(hlt|l1 (single|double)\w*|flag|trig\w*)\b/;

/** Columns that would let a classifier tell the files apart without learning any physics, by the words in a name. */
const SUSPECTS = {
  "a weight": /weight|\b(wt|wgt|evtw|xs|xsec|cross section|sf|scale factor|kfactor)\b|^w( ?\d*|.*\b(up|down|nom\w*))$/,
  "a label": /label|\b(class|target|signal|sig|bkg|background|process|dsid|sample|is mc|is data)\b|^(y|truth)$/,
  "generator truth":
    /^((n )?lhe|mc|true|generator|htxs|pileup)\b|\b(gen|truth|flavor|(hadron|parton) flavour|n [bc] hadrons)\b|^(scale|alpha (qed|qcd|s))$/,
  bookkeeping: new RegExp(`${COUNTER.source}|${TRIGGER.source}|^$`),
};
type Suspicion = keyof typeof SUSPECTS;

/** What the words alone do not show: the generator's records in Delphes and LHE, and the triggers of NanoAOD. */
const BY_PREFIX: [RegExp, Suspicion][] = [
  [/^(Particle(_\d+)?\.|Particle_size|particles\.|MC[a-z])/, "generator truth"],
  [/^L1_[A-Z]/, "bookkeeping"],
];

/** `genWeight` gives "gen weight", and `MC_event_ID` gives "mc event id". */
const wordsOf = (name: string): string =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();

export const suspicionOf = (name: string): Suspicion | undefined =>
  (Object.keys(SUSPECTS) as Suspicion[]).find((suspicion) => SUSPECTS[suspicion].test(wordsOf(name))) ??
  BY_PREFIX.find(([prefix]) => prefix.test(name))?.[1];

const isUsable = (column: ColumnInfo): boolean => column.type === "number" && !column.unsupported;

/** A column as it is written in an expression. */
export const columnExpression = (name: string): string =>
  /^[A-Za-z_]\w*(\.\w+)*$/.test(name) && !/^(and|or|not|in|true|false)$/i.test(name) ? name : `\`${name}\``;

/** The columns that all of these tables have, in the same form. */
export function commonColumns([first = [], ...others]: ColumnInfo[][]): ColumnInfo[] {
  const formOf = ({ name, type, list }: ColumnInfo): string => `${type} ${list} ${name}`;
  const forms = others.map((columns) => new Set(columns.filter((column) => !column.unsupported).map(formOf)));
  return first.filter((column) => !column.unsupported && forms.every((own) => own.has(formOf(column))));
}

/** Past this many, as in NanoAOD and Delphes, only the main kinematics are ticked. */
const MOST_TICKED = 60;

/** As NanoAOD, Delphes and LHCO name them. All three keep their objects in descending order of pT. */
const OBJECT_KINEMATICS = /^(jet|electron|muon|photon)[._](pt|eta)$/i;
const EVENT_KINEMATICS = /^((PF)?MET_pt|MissingET\.MET|met\.pt|ScalarHT\.HT)$/;
const KINEMATIC_WORDS = /\b(pt|eta|m|mass|mt|met|ht|n ?jets?|d ?(r|phi|eta))\d*\b/;

function choicesOf({ name, list }: ColumnInfo, isWide: boolean, isMain: boolean): FeatureChoice[] {
  const suspicion = suspicionOf(name);
  const choice = { ticked: !suspicion && (!isWide || isMain), warning: suspicion && `looks like ${suspicion}` };
  const column = columnExpression(name);
  if (!list) return [{ expression: column, ...choice }];
  const places = choice.ticked && !EVENT_KINEMATICS.test(name) ? [0, 1] : [0];
  const count = isWide && isMain && OBJECT_KINEMATICS.test(name) && /pt$/i.test(name) ? [`count(${column})`] : [];
  return [...count, ...places.map((place) => `${column}[${place}]`)].map((expression) => ({ expression, ...choice }));
}

/** What a classifier could learn from: the ticked first, and the suspect last. */
export function featureChoices(columns: ColumnInfo[]): FeatureChoice[] {
  const usable = columns.filter(isUsable);
  const sound = usable.filter(({ name }) => !suspicionOf(name));
  const isWide = sound.length + sound.filter(({ list }) => list).length > MOST_TICKED;
  const tiers = [
    sound.filter(({ name, list }) => (list && OBJECT_KINEMATICS.test(name)) || EVENT_KINEMATICS.test(name)),
    sound.filter(({ name }) => KINEMATIC_WORDS.test(wordsOf(name))).slice(0, MOST_TICKED),
    sound,
  ];
  const main = new Set(tiers.find(({ length }) => length > 1));
  const rank = ({ ticked, warning }: FeatureChoice): number => (ticked ? 0 : warning ? 2 : 1);
  return usable.flatMap((column) => choicesOf(column, isWide, main.has(column))).sort((a, b) => rank(a) - rank(b));
}

export interface WeightChoice {
  expression: string;
  /** A generator's weights are on a scale of its own, while a `whole` weight may be in expected events. */
  role: "whole" | "generator" | "factor";
}

/** The names of an event's own weight. Any other, such as `btagWeight` or `weight_up`, is taken for a factor. */
const WHOLE_WEIGHT =
  /^((event|evt|total|tot|final|nominal|full|norm) ?)?(w|wt|wgt|weights?)( (nom|nominal|total))?$|^evtw$/;
const GENERATOR_WEIGHT = /^(gen|mc|generator)( event)? ?weights?$|^weight (mc|gen)$/;

/** The columns that may hold the events' weights, the likeliest first. */
export function weightChoices(columns: ColumnInfo[]): WeightChoice[] {
  const roles = ["whole", "generator", "factor"] as const;
  return columns
    .filter((column) => isUsable(column) && suspicionOf(column.name) === "a weight")
    .map(({ name, list }): WeightChoice => {
      const role = roles[[WHOLE_WEIGHT, GENERATOR_WEIGHT, /(?:)/].findIndex((words) => words.test(wordsOf(name)))];
      return { expression: `${columnExpression(name)}${list ? "[0]" : ""}`, role };
    })
    .sort((a, b) => roles.indexOf(a.role) - roles.indexOf(b.role));
}
