import type { CardKind, ParameterValues, PointRequest, Scanner, Variant } from "../cards/card.ts";
import { InputError, unknownName } from "../runtime/errors.ts";
import { keyOf } from "../runtime/hash.ts";
import { requireWithinLimit } from "../runtime/limits.ts";
import type { StampedFile } from "./data-files.ts";
import { type Draft, draftOf, faultsAsWritten } from "./draft.ts";
import { identify } from "./identity.ts";
import { type NamedCard, placeFault, type Setting, settingOf } from "./outline.ts";
import { substitute } from "./parameters.ts";
import { makePlanContext, type PlanRecord } from "./plan-context.ts";
import { asInputError, type InvalidCard, isReady, type PlannedCard, type PlannedPoint, problemsOf } from "./planned.ts";
import { runPoints, storedOutcome } from "./points.ts";
import { faultIn } from "./references.ts";
import { fieldsAt, referencesIn } from "./schema.ts";
import type { NotebookState } from "./state.ts";
import type { Problem } from "./types.ts";
import { type Fault, validate, valueAt } from "./validation.ts";

type KnownCard = NamedCard & { kind: CardKind };

const isIncomplete = (card: PlannedCard): boolean => !isReady(card) && card.isIncomplete === true;

/** Whether a fault lies on the name of an input, and only says again what is wrong within that input. */
function repeatsInput({ path, error }: Fault, settings: unknown, inputs: PlannedCard[]): boolean {
  const { place, word } = error.details;
  const names = [valueAt(settings, place?.path ?? path)].flat();
  return problemsOf(inputs.filter(({ name }) => names.includes(name))).some(
    ({ message }) => message === error.message || (word !== undefined && message.includes(`"${word}"`)),
  );
}

/** One, or the points of the scans among these cards, with those of the scans within them. */
function pointsIn(cards: readonly PlannedCard[]): number {
  const points = cards.filter(isReady).flatMap((card) => card.points);
  return Math.max(
    1,
    points.reduce((sum, point) => sum + pointsAt(point), 0),
  );
}

const pointsAt = (point: PlannedPoint): number => ("cards" in point ? pointsIn(point.cards) : 1);

const requireFewPoints = (count: number): void =>
  requireWithinLimit(count, "scanPoints", "points, with those of the inner scans,", "Use fewer values.");

/** Checks cards and gives each its key, at one setting of the parameters. It reads no events. */
export class Planner {
  readonly #notebook: NotebookState;
  readonly #setting: Setting;
  readonly #byName = new Map<string, PlannedCard>();

  /** Throws an InputError if an override is at fault. */
  constructor(notebook: NotebookState, overrides: ParameterValues) {
    this.#notebook = notebook;
    this.#setting = settingOf(notebook.outline, overrides);
  }

  get parameters(): ParameterValues {
    return this.#setting.values;
  }

  /** `users` are the cards being planned that lead to these. */
  async plan(names: Iterable<string>, users: string[] = []): Promise<PlannedCard[]> {
    const { cards } = this.#notebook.outline;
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

  async #planCard(card: NamedCard, chain: string[]): Promise<PlannedCard> {
    const { kind, syntax } = card;
    if (!kind || !syntax.value) return { ...card, state: "invalid", problems: syntax.problems, inputs: [] };
    const { value, faults } = this.#substitute({ ...card, kind });
    const unfilled = new Set(faults.map((fault) => String(fault.path)));
    const references = this.#references(kind, value, chain);
    faults.push(...references.faults.filter((fault) => !unfilled.has(String(fault.path))));
    const inputs = await this.plan(references.named, chain);

    const isSound = faults.length + syntax.problems.length === 0 && inputs.every(isReady);
    const content = keyOf(
      card.name,
      value,
      inputs.map((input) => isReady(input) && input.key),
      this.#setting.luminosity,
    );
    const twin = isSound ? this.#notebook.planned.get(content) : undefined;
    if (twin) return twin;

    const checked = validate(kind, value);
    faults.push(...checked.faults.filter((fault) => !unfilled.has(String(fault.path))));
    if (faults.length > 0 || inputs.some(isIncomplete)) {
      return { ...(await this.#planDraft({ ...card, kind }, value, faults, chain)), inputs };
    }
    const planned = await this.#consult({ ...card, kind }, checked.settings, inputs, chain);
    if (isReady(planned) && planned.points.length === 0 && !planned.readsParameters)
      this.#notebook.planned.set(content, planned);
    return planned;
  }

  #substitute({ kind, syntax }: KnownCard): { value: unknown; faults: Fault[] } {
    const { [kind.kind]: _name, ...written } = syntax.value ?? {};
    return substitute(written, this.#setting.lookUp, (path) =>
      // A parameter may stand for a whole list of expressions.
      [path, [...path, 0]].some((at) => fieldsAt(kind, at).some((form) => form.role === "expression")),
    );
  }

  #references(kind: CardKind, value: unknown, chain: string[]): { named: string[]; faults: Fault[] } {
    const [named, faults]: [string[], Fault[]] = [[], []];
    for (const reference of referencesIn(kind, value)) {
      const error = faultIn(this.#notebook.outline, reference, chain);
      if (error) faults.push({ ...reference, error });
      else named.push(reference.name);
    }
    return { named, faults };
  }

  /** Finds the further faults of a card that cannot be planned as it is written. */
  async #planDraft(card: KnownCard, value: unknown, faults: Fault[], chain: string[]): Promise<InvalidCard> {
    const { kind, syntax } = card;
    const problems = [...syntax.problems, ...this.#place(card, faults)];
    const faultsIn = (tried: unknown): Fault[] => [
      ...this.#references(kind, tried, chain).faults,
      ...validate(kind, tried).faults,
    ];
    const draft = draftOf(kind, value, faults, faultsIn);
    if (!draft) return { ...card, state: "invalid", problems, inputs: [] };
    const inputs = await this.plan(this.#references(kind, draft.value, chain).named, chain);
    draft.isIncomplete ||= inputs.some(isIncomplete);
    const marked = { ...card, syntax: { ...syntax, problems } };
    const planned = await this.#consult(marked, validate(kind, draft.value).settings, inputs, chain, draft);
    // A key that was left out as unknown may have been meant as one that other cards need.
    return { ...(planned as InvalidCard), syntax, isIncomplete: true };
  }

  #place(card: NamedCard, faults: Fault[]): Problem[] {
    // A word that is unknown to each of several samples is one mistake.
    const marks = faults.map(
      ({ path, error: { details } }) => details.word && String([details.place?.path ?? path, details.word]),
    );
    const distinct = faults.filter((_, index) => !marks[index] || marks.indexOf(marks[index]) === index);
    return distinct.flatMap((fault) => placeFault(this.#notebook.outline, card, fault));
  }

  /** Lets the card's kind plan it, and makes its key from what the kind asked for. */
  async #consult(
    card: KnownCard,
    settings: unknown,
    named: PlannedCard[],
    chain: string[],
    draft?: Draft,
  ): Promise<PlannedCard> {
    const faults: Fault[] = [];
    const notebook = this.#notebook;
    const record: PlanRecord = { files: [], points: [], faults, sealed: false };
    const points: PlannedPoint[] = [];
    const surroundings = {
      notebook,
      setting: this.#setting,
      inputs: named,
      scanner: this.#scanner(card, points, record, named, chain),
    };
    let plan: PlannedCard["plan"];
    try {
      if (named.every((input) => input.plan)) {
        plan = await card.kind.plan(settings, makePlanContext(card.name, record, surroundings));
      }
    } catch (error) {
      // The product of an input with problems may be incomplete, and then it alone is at fault.
      if (error instanceof InputError || named.every(isReady)) faults.push({ path: [], error: asInputError(error) });
    }
    record.sealed = true;
    const fresh = faults.filter((fault) => !repeatsInput(fault, settings, named));
    const own = draft ? faultsAsWritten(card, draft, fresh) : fresh;
    const problems = [...card.syntax.problems, ...this.#place(card, own)];
    if (!plan || problems.length > 0 || !named.every(isReady))
      return { ...card, state: "invalid", problems, inputs: named, plan };

    const ready = { ...card, state: "ready", setting: this.#setting, settings, plan, points } as const;
    const identity = identify(notebook, ready, named, record);
    record.key = identity.key;
    return { ...ready, readsParameters: record.readsParameters, ...identity };
  }

  async #planPoint({ parameters, names }: PointRequest, chain: string[]): Promise<PlannedPoint> {
    const overrides = { ...this.#setting.overrides, ...parameters };
    try {
      const cards = await new Planner(this.#notebook, overrides).plan(names, chain);
      if (cards.every(isReady)) return { overrides, cards };
      const messages = problemsOf(cards).map(({ message }) => message);
      return { overrides, error: messages.join(" ") };
    } catch (error) {
      return { overrides, error: asInputError(error).message };
    }
  }

  /** A card's settings and inputs at this planner's values. The card itself is not planned. */
  async #variant(card: KnownCard, chain: string[]): Promise<Variant<unknown> & { files: StampedFile[] }> {
    const { value, faults } = this.#substitute(card);
    const references = this.#references(card.kind, value, chain);
    const { settings, faults: invalid } = validate(card.kind, value);
    const inputs = await this.plan(references.named, chain);
    const [fault] = [...faults, ...references.faults, ...invalid].map(({ error }) => error);
    if (fault || !inputs.every(isReady)) throw new InputError((fault ?? problemsOf(inputs)[0]).message);
    return {
      settings,
      input: <Product>(wanted: string) => inputs.find(({ name }) => name === wanted)?.plan.product as Product,
      files: inputs.flatMap((input) => input.files),
    };
  }

  async #variants(
    card: KnownCard,
    points: ParameterValues[],
    record: PlanRecord,
    chain: string[],
  ): Promise<Variant<unknown>[]> {
    const { overrides } = this.#setting;
    const kept = Object.entries(overrides).filter(([name]) => !points.every((point) => name in point));
    const key = keyOf(card.name, points, kept);
    let known = this.#notebook.variants.get(key);
    if (!known) {
      const variants = [];
      for (const point of points) {
        try {
          variants.push(await new Planner(this.#notebook, { ...overrides, ...point }).#variant(card, chain));
        } catch (error) {
          const place = Object.entries(point).map(([name, value]) => `${name} = ${value}`);
          throw new InputError(`At ${place.join(", ")}: ${asInputError(error).message}`);
        }
      }
      const files = new Map(variants.flatMap((variant) => variant.files).map((file) => [file.path, file]));
      known = { variants, files: [...files.values()] };
      this.#notebook.variants.set(key, known);
    }
    record.readsParameters = true;
    record.variantFiles = [...(record.variantFiles ?? []), ...known.files];
    return known.variants;
  }

  #scanner(
    card: KnownCard,
    planned: PlannedPoint[],
    record: PlanRecord,
    named: PlannedCard[],
    chain: string[],
  ): Scanner {
    return {
      parameters: this.parameters,
      requireParameter: (name) => void this.#setting.lookUp(name),
      parameter: (name) => {
        record.readsParameters = true;
        return this.#setting.lookUp(name);
      },
      variants: <Settings>(points: ParameterValues[]) =>
        this.#variants(card, points, record, chain) as Promise<Variant<Settings>[]>,
      kindOf: (name) => this.#notebook.outline.cards.get(name)?.kind as CardKind,
      stored: () => planned.map((point) => storedOutcome(this.#notebook, point)),
      plan: async (requests) => {
        requireFewPoints(requests.length * pointsIn(named));
        let count = 0;
        for (const request of requests) {
          record.points.push(request.parameters);
          const point = await this.#planPoint(request, chain);
          planned.push(point);
          // The size of an inner scan may itself be a parameter.
          count += pointsAt(point);
          requireFewPoints(count);
        }
        return (run, onOutcome) => runPoints(this.#notebook, planned, run, onOutcome);
      },
    };
  }
}
