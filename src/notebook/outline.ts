import type { CardKind, Luminosity, ParameterValue, ParameterValues } from "../cards/card.ts";
import { CARD_KINDS, kindNamed } from "../cards/kinds.ts";
import { parseLuminosityInvFb } from "../events/units.ts";
import { InputError, unknownName } from "../runtime/errors.ts";
import { isParameterName, type LookUp, parameterLookUp, unknownParameter } from "./parameters.ts";
import { withProcesses } from "./processes.ts";
import { parseCellLeniently } from "./repairs.ts";
import { isMapping } from "./schema.ts";
import { type CardSyntax, parseCell, problemIn } from "./syntax.ts";
import { FRONT_MATTER, type NotebookSource, type Problem } from "./types.ts";
import type { Fault } from "./validation.ts";

const FORMAT = 1;
const DEFAULT_SEED = 0;
const FRONT_MATTER_KEYS = ["format", "seed", "title", "author", "date", "description"];

export interface NamedCard {
  name: string;
  /** Absent if the first key is no kind of card. */
  kind?: CardKind;
  syntax: CardSyntax;
}

/** A notebook as written, before parameters are filled in. */
export interface Outline {
  source: NotebookSource;
  seed: number;
  parameters: ParameterValues;
  cards: Map<string, NamedCard>;
  /** Of the front matter and the parameters, which no card can run without. */
  blocking: Problem[];
  /** Of text that is no card with a name of its own. */
  stray: Problem[];
}

const problemAt = (syntax: CardSyntax, { path, part, error }: Fault): Problem => problemIn(syntax, path, error, part);

/** A fault as problems in the text. An error that names its own place, perhaps in another card, goes there. */
export function placeFault(outline: Outline, card: NamedCard, fault: Fault): Problem[] {
  const { place, others = [] } = fault.error.details;
  const owner = place && outline.cards.get(place.card);
  return [fault.error, ...others].map((error) =>
    owner ? problemIn(owner.syntax, place.path, error) : problemAt(card.syntax, { ...fault, error }),
  );
}

function readFrontMatter(outline: Outline): void {
  const [syntax] = parseCell(outline.source.frontMatter, FRONT_MATTER);
  if (!syntax) return;
  const complain = (key: string, error: InputError): void => {
    outline.blocking.push({ ...problemAt(syntax, { path: [key], part: "key", error }), card: undefined });
  };
  if (!syntax.value) {
    const message = "The front matter, between the first two lines of ---, holds keys such as seed: 1.";
    outline.blocking.push({ span: syntax.problems[0].span, message });
  }
  for (const [key, value] of Object.entries(syntax.value ?? {})) {
    if (!FRONT_MATTER_KEYS.includes(key)) {
      complain(key, unknownName(`The front matter has no key "${key}".`, key, FRONT_MATTER_KEYS));
    } else if (key === "format" && value !== FORMAT) {
      complain(key, new InputError(`This MLL reads format ${FORMAT}, and the notebook has ${value}. Update MLL.`));
    } else if (key === "seed" && !Number.isSafeInteger(value)) {
      complain(key, new InputError("The seed must be a whole number."));
    } else if (key === "seed") outline.seed = Number(value);
  }
}

function readParameters(outline: Outline, cards: CardSyntax[]): void {
  const written = new Map<string, { value: unknown; complain(error: InputError): void }>();
  for (const syntax of cards) {
    outline.blocking.push(...syntax.problems);
    if (!syntax.value) continue;
    const { parameters, ...rest } = syntax.value;
    const complainAt =
      (...path: string[]) =>
      (error: InputError): void => {
        outline.blocking.push(problemAt(syntax, { path, error }));
      };
    if (parameters !== null && !isMapping(parameters)) {
      complainAt("parameters")(new InputError("Write parameters as a mapping, such as parameters: {mass: 6000}."));
    }
    for (const key of Object.keys(rest)) {
      complainAt(key)(new InputError(`Indent "${key}" under parameters, or put a line of --- before a new card.`));
    }
    for (const [name, value] of Object.entries(isMapping(parameters) ? parameters : {})) {
      const complain = complainAt("parameters", name);
      if (written.has(name)) complain(new InputError(`The parameter "${name}" is defined twice. Keep one.`));
      else if (value === null) complain(new InputError(`Give "${name}" a value, with a space after the colon.`));
      else if (!isParameterName(name)) complain(new InputError(`Name "${name}" with letters, digits and _ only.`));
      else if (name !== "luminosity" && name.toLowerCase() === "luminosity") {
        complain(unknownName("The luminosity is named in lower case.", name, ["luminosity"]));
      } else written.set(name, { value, complain });
    }
  }
  outline.parameters = Object.fromEntries([...written].map(([name, { value }]) => [name, value as ParameterValue]));
  const lookUp = parameterLookUp(outline.parameters);
  for (const [name, { complain }] of written) {
    try {
      const value = lookUp(name);
      if (name === "luminosity") parseLuminosityInvFb(String(value));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      complain(error);
      // The cards are still checked, against a stand-in, so that their own problems show at the same time.
      outline.parameters[name] = name === "luminosity" ? "1 /fb" : 1;
    }
  }
}

function readNamedCard(outline: Outline, syntax: CardSyntax): void {
  const { kind: key = "", name } = syntax;
  const kind = kindNamed(key);
  const problems = [...syntax.problems];
  const complain = (error: InputError, part?: "key"): number =>
    problems.push(problemAt(syntax, { path: [key], part, error }));
  const isNamed = name !== undefined && /^[^$\s][^$\n]{0,99}$/.test(name);
  if (syntax.value && !kind) {
    const kinds = ["parameters", ...CARD_KINDS.map((known) => known.kind)];
    complain(unknownName(`A card's first key is its kind, and "${key}" is not one.`, key, kinds), "key");
  } else if (syntax.value && !isNamed) {
    complain(
      new InputError(`Give this ${key} a short name that starts with a letter and has no $, as in "${key}: main".`),
    );
  }
  const isTaken = isNamed && outline.cards.has(name);
  if (isTaken) {
    complain(new InputError(`Another card is named "${name}". Rename one of them.`));
    outline.cards.get(name)?.syntax.problems.push(...problems);
  } else if (isNamed) outline.cards.set(name, { name, kind, syntax: { ...syntax, problems } });
  else outline.stray.push(...problems);
}

export function outlineOf(source: NotebookSource): Outline {
  const outline: Outline = { source, seed: DEFAULT_SEED, parameters: {}, cards: new Map(), blocking: [], stray: [] };
  const cards = source.cells.flatMap(parseCellLeniently).flatMap(withProcesses);
  readFrontMatter(outline);
  readParameters(
    outline,
    cards.filter((card) => card.kind === "parameters"),
  );
  for (const card of cards) if (card.kind !== "parameters") readNamedCard(outline, card);
  return outline;
}

/** The parameters in force, and the luminosity that follows from them. */
export interface Setting {
  overrides: ParameterValues;
  values: ParameterValues;
  lookUp: LookUp;
  luminosity: Luminosity;
}

/** Throws an InputError if an override is at fault. */
export function settingOf({ parameters }: Outline, overrides: ParameterValues): Setting {
  const names = Object.keys(parameters);
  for (const name of Object.keys(overrides)) if (!names.includes(name)) throw unknownParameter(name, names);
  const lookUp = parameterLookUp({ ...parameters, ...overrides });
  const values = Object.fromEntries(names.map((name) => [name, lookUp(name)]));
  if (!names.includes("luminosity")) return { overrides, values, lookUp, luminosity: { scale: 1 } };
  const invFb = parseLuminosityInvFb(String(values.luminosity));
  const writtenInvFb = parseLuminosityInvFb(String(parameterLookUp(parameters)("luminosity")));
  return { overrides, values, lookUp, luminosity: { invFb, scale: invFb / writtenInvFb } };
}
