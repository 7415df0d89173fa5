import type { Outline } from "./outline.ts";
import { parameterLookUp, substitute } from "./parameters.ts";
import { referencesIn } from "./schema.ts";

/** The samples that serve as data alone: named by an `observed` key, directly or through `from`, and by no other. */
export function observedSamples({ cards, parameters, source }: Outline): Set<string> {
  const lookUp = parameterLookUp({ ...parameters, ...source.overrides });
  const uses = [...cards.values()].flatMap(({ name: user, kind, syntax }) =>
    (kind ? referencesIn(kind, substitute(syntax.value, lookUp).value) : [])
      .filter(({ kinds }) => kinds.includes("sample"))
      .map(({ name, path: [key] }) => ({ name, user, key })),
  );
  const observed = new Set(uses.filter(({ key }) => key === "observed").map(({ name }) => name));
  for (const whole of observed) {
    for (const { name, user, key } of uses) if (user === whole && key === "from") observed.add(name);
  }
  for (const { name, key } of uses) if (key !== "observed" && key !== "from") observed.delete(name);
  return observed;
}
