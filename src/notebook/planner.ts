import type { CardKind, ParameterValue, ParameterValues, Variation, Variations } from "../cards/card.ts";
import { InputError, unknownName } from "../runtime/errors.ts";
import { keyOf } from "../runtime/hash.ts";
import { ENGINE } from "./engine.ts";
import { type NamedCard, type Outline, problemAt, type Setting, settingOf } from "./outline.ts";
import { substitute, unknownParameter } from "./parameters.ts";
import { makePlanContext, type PlanRecord } from "./plan-context.ts";
import {
  asInputError,
  type Ingredients,
  type PlannedCard,
  type PlannedVariation,
  problemsOf,
  type ReadyCard,
} from "./planned.ts";
import { fieldsAt, type Reference, referencesIn } from "./schema.ts";
import type { Problem } from "./types.ts";
import { type Fault, validate } from "./validation.ts";
import { runVariations } from "./variations.ts";
import type { Workspace } from "./workspace.ts";

const MOST_CARDS_DEEP = 200;

export const isReady = (card: PlannedCard): card is ReadyCard => card.state === "ready";

/** A fault as a problem in the text. An error that names its own place, perhaps in another card, goes there. */
export function placeFault(outline: Outline, card: NamedCard, fault: Fault): Problem {
  const { place } = fault.error.details;
  const owner = place && outline.cards.get(place.card);
  return owner ? problemAt(owner.syntax, { path: place.path, error: fault.error }) : problemAt(card.syntax, fault);
}

/** Checks cards and gives each its key, at one setting of the parameters. It reads no events. */
export class Planner {
  readonly #workspace: Workspace;
  readonly #setting: Setting;
  readonly #byName = new Map<string, PlannedCard>();

  /** Throws an InputError if an override is at fault. */
  constructor(workspace: Workspace, overrides: ParameterValues) {
    this.#workspace = workspace;
    this.#setting = settingOf(workspace.outline, overrides);
  }

  get parameters(): ParameterValues {
    return this.#setting.values;
  }

  /** `users` are the cards being planned that lead to these. */
  async plan(names: Iterable<string>, users: string[] = []): Promise<PlannedCard[]> {
    const { cards } = this.#workspace.outline;
    const planned: PlannedCard[] = [];
    for (const name of new Set(names)) {
      const card = cards.get(name);
      if (!card) throw unknownName(`There is no card named "${name}".`, name, [...cards.keys()]);
      const result = this.#byName.get(name) ?? (await this.#planCard(card, [...users, name]));
      this.#byName.set(name, result);
      planned.push(result);
    }
    return planned;
  }

  #lookUp = (name: string): ParameterValue => {
    if (!Object.hasOwn(this.parameters, name)) throw unknownParameter(name, Object.keys(this.parameters));
    return this.parameters[name];
  };

  #faultIn({ name, kinds }: Reference, chain: string[]): InputError | undefined {
    const { cards } = this.#workspace.outline;
    const fits = ({ kind }: NamedCard): boolean => !kind || kinds.length === 0 || kinds.includes(kind.kind);
    const wanted = kinds.join(" or ") || "card";
    const target = cards.get(name);
    if (!target) {
      const known = [...cards.values()].filter(fits).map((card) => card.name);
      const remedy = known.length > 0 ? "" : " Add one.";
      return unknownName(`There is no ${wanted} named "${name}".${remedy}`, name, known);
    }
    if (!fits(target)) return new InputError(`"${name}" is a ${target.kind?.kind}. Name a ${wanted} here.`);
    if (chain.length > MOST_CARDS_DEEP)
      return new InputError(`Over ${MOST_CARDS_DEEP} cards form a chain. Shorten it.`);
    if (!chain.includes(name)) return undefined;
    const cycle = [...chain.slice(chain.indexOf(name)), name].join(" → ");
    return new InputError(`These cards depend on each other in a cycle: ${cycle}. Remove one of the references.`);
  }

  async #planCard(card: NamedCard, chain: string[]): Promise<PlannedCard> {
    const { kind, syntax } = card;
    if (!kind || !syntax.value) return { ...card, state: "invalid", problems: syntax.problems, inputs: [] };
    const { [kind.kind]: _name, ...written } = syntax.value;
    const { value, faults } = substitute(written, this.#lookUp, (path) =>
      fieldsAt(kind, path).some((form) => form.role === "expression"),
    );
    const unfilled = new Set(faults.map((fault) => String(fault.path)));
    const named: string[] = [];
    for (const reference of referencesIn(kind, value)) {
      const error = this.#faultIn(reference, chain);
      if (!error) named.push(reference.name);
      else if (!unfilled.has(String(reference.path))) faults.push({ ...reference, error });
    }
    const inputs = await this.plan(named, chain);

    const isSound = faults.length + syntax.problems.length === 0 && inputs.every(isReady);
    const content = keyOf(
      card.name,
      value,
      inputs.map((input) => isReady(input) && input.key),
      this.#setting.luminosity,
    );
    const twin = isSound ? this.#workspace.planned.get(content) : undefined;
    if (twin) return twin;

    const checked = validate(kind, value);
    faults.push(...checked.faults.filter((fault) => !unfilled.has(String(fault.path))));
    const planned = await this.#consult({ ...card, kind }, checked.settings, inputs, faults, chain);
    if (isReady(planned) && planned.variations.length === 0) this.#workspace.planned.set(content, planned);
    return planned;
  }

  /** Lets the card's kind plan it, and makes its key from what the kind asked for. */
  async #consult(
    card: NamedCard & { kind: CardKind },
    settings: unknown,
    named: PlannedCard[],
    faults: Fault[],
    chain: string[],
  ): Promise<PlannedCard> {
    const workspace = this.#workspace;
    const record: PlanRecord = { files: [], faults, sealed: false };
    const variations: PlannedVariation[] = [];
    const surroundings = {
      workspace,
      setting: this.#setting,
      inputs: named,
      variations: this.#variations(variations, chain),
    };
    let plan: PlannedCard["plan"];
    try {
      if (faults.length === 0 && named.every((input) => input.plan)) {
        plan = await card.kind.plan(settings, makePlanContext(card.name, record, surroundings));
      }
    } catch (error) {
      // The product of an input with problems may be incomplete, and then it alone is at fault.
      if (error instanceof InputError || named.every(isReady)) faults.push({ path: [], error: asInputError(error) });
    }
    record.sealed = true;
    const problems = [...card.syntax.problems, ...faults.map((fault) => placeFault(workspace.outline, card, fault))];
    if (!plan || problems.length > 0 || !named.every(isReady))
      return { ...card, state: "invalid", problems, inputs: named, plan };

    const inputs = variations.length > 0 ? [] : named;
    const varied = variations.flatMap((variation) => ("cards" in variation ? variation.cards : []));
    const variedKeys = (name: string): string =>
      keyOf(
        variations.map((point) =>
          "cards" in point ? point.cards.find((at) => at.name === name)?.resultKey : point.error,
        ),
      );
    const ingredients: Ingredients = {
      engine: ENGINE.fingerprint,
      seed: workspace.outline.seed,
      written: keyOf(card.syntax.value),
      settings: keyOf(card.kind.kind, card.name, settings),
      luminosity: record.luminosity,
      observed: record.observed,
      files: record.files.map((file) => [file.shown, file.hash]),
      inputs: named.map((input) => [input.name, variations.length > 0 ? variedKeys(input.name) : input.key]),
    };
    const key = workspace.key({ ...ingredients, written: undefined });
    const resultKey = plan.dependsOn === undefined ? key : workspace.key(ingredients.settings, plan.dependsOn);
    const all = [...record.files, ...[...inputs, ...varied].flatMap((input) => input.files)];
    const files = [...new Map(all.map((file) => [file.path, file])).values()];
    return {
      ...card,
      state: "ready",
      setting: this.#setting,
      settings,
      plan,
      inputs,
      variations,
      files,
      ingredients,
      key,
      resultKey,
    };
  }

  async #planVariation({ parameters, names }: Variation, chain: string[]): Promise<PlannedVariation> {
    const overrides = { ...this.#setting.overrides, ...parameters };
    try {
      const cards = await new Planner(this.#workspace, overrides).plan(names, chain);
      if (cards.every(isReady)) return { overrides, cards };
      const messages = problemsOf(cards).map(({ message }) => message);
      return { overrides, error: messages.join(" ") };
    } catch (error) {
      return { overrides, error: asInputError(error).message };
    }
  }

  #variations(planned: PlannedVariation[], chain: string[]): Variations {
    return {
      parameters: this.parameters,
      requireParameter: (name) => void this.#lookUp(name),
      kindOf: (name) => this.#workspace.outline.cards.get(name)?.kind as CardKind,
      plan: async (variations) => {
        for (const variation of variations) planned.push(await this.#planVariation(variation, chain));
        return (run, onOutcome) => runVariations(this.#workspace, planned, run, onOutcome);
      },
    };
  }
}
