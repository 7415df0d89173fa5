import type { Tone } from "../cards/plot.ts";
import { InputError, unknownName } from "../runtime/errors.ts";
import type { NamedCard, Outline } from "./outline.ts";
import { parameterLookUp, substitute } from "./parameters.ts";
import { type Reference, referencesIn } from "./schema.ts";

const MOST_CARDS_DEEP = 200;

/** What is wrong with a card's reference to another, if anything. `chain` is the cards that lead to it. */
export function faultIn({ cards }: Outline, { name, kinds }: Reference, chain: string[]): InputError | undefined {
  const fits = ({ kind }: NamedCard): boolean => !kind || kinds.length === 0 || kinds.includes(kind.kind);
  const wanted = kinds.join(" or ") || "card";
  const target = cards.get(name);
  if (!target) {
    const known = [...cards.values()].filter(fits).map((card) => card.name);
    const remedy = known.length > 0 ? "" : " Add one.";
    return unknownName(`There is no ${wanted} named "${name}".${remedy}`, name, known);
  }
  if (!fits(target)) return new InputError(`"${name}" is a ${target.kind?.kind}. Name a ${wanted} here.`);
  if (chain.length > MOST_CARDS_DEEP) return new InputError(`Over ${MOST_CARDS_DEEP} cards form a chain. Shorten it.`);
  if (!chain.includes(name)) return undefined;
  const cycle = [...chain.slice(chain.indexOf(name)), name].join(" → ");
  return new InputError(`These cards depend on each other in a cycle: ${cycle}. Remove one of the references.`);
}

/** Each mention of a sample: its name, the card that uses it, and that card's key for it. */
function sampleUses({ cards, parameters, source }: Outline): { name: string; user: string; key: string | number }[] {
  const lookUp = parameterLookUp({ ...parameters, ...source.overrides });
  return [...cards.values()].flatMap(({ name: user, kind, syntax }) =>
    (kind ? referencesIn(kind, substitute(syntax.value, lookUp).value) : [])
      .filter(({ kinds }) => kinds.includes("sample"))
      .map(({ name, path: [key] }) => ({ name, user, key })),
  );
}

/** The samples that serve as data alone: named by an `observed` key, directly or through `from`, and by no other. */
export function observedSamples(outline: Outline): Set<string> {
  const uses = sampleUses(outline);
  const observed = new Set(uses.filter(({ key }) => key === "observed").map(({ name }) => name));
  for (const whole of observed) {
    for (const { name, user, key } of uses) if (user === whole && key === "from") observed.add(name);
  }
  for (const { name, key } of uses) if (key !== "observed" && key !== "from") observed.delete(name);
  return observed;
}

/**
 * The colour of each sample that a figure can show, in the order in which the notebook defines them. Signals have
 * colours of their own. A table of processes is drawn process by process.
 */
export function sampleTones(outline: Outline): Map<string, Tone> {
  const uses = sampleUses(outline).filter(
    ({ user, key }) => key !== "observed" && outline.cards.get(user)?.kind?.kind !== "sample",
  );
  const processesOf = (name: string): string[] =>
    Object.keys(outline.cards.get(name)?.syntax.value?.processes ?? { [name]: {} });
  const usedAs = (...keys: string[]): Set<string> =>
    new Set(uses.filter(({ key }) => keys.includes(String(key))).flatMap(({ name }) => processesOf(name)));
  const [signals, backgrounds, components] = [usedAs("signal"), usedAs("background"), usedAs("components")];
  const names = [...outline.cards.keys()];
  const filled = [
    ...names.filter((name) => backgrounds.has(name)),
    ...names.filter((name) => components.has(name) && !signals.has(name)),
  ];
  return new Map<string, Tone>([
    ...names
      .filter((name) => signals.has(name) && !backgrounds.has(name))
      .map((name, index) => [name, `signal-${index}`] as const),
    ...[...new Set(filled)].map((name, index) => [name, index] as const),
  ]);
}
