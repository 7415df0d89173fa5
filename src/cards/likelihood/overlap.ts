import { InputError } from "../../runtime/errors.ts";
import type { RunContext } from "../card.ts";
import type { Likelihood } from "./product.ts";
import { type View, viewKey, viewWeights } from "./views.ts";

async function sortedIds(view: View, run: RunContext): Promise<Uint32Array> {
  const { ids, weights } = await view.sample.load([], run);
  const selected = await viewWeights(view, weights, run);
  return ids.filter((_, event) => selected[event] !== 0).sort();
}

/** The events in both lists, or 0 if chance explains them: ids have 32 bits, so a few of many match by accident. */
function countShared(first: Uint32Array, second: Uint32Array): number {
  let shared = 0;
  for (let at = 0, other = 0; at < first.length; at++) {
    while (other < second.length && second[other] < first[at]) other++;
    if (second[other] === first[at]) shared++;
  }
  const chance = (first.length * second.length) / 2 ** 32;
  return shared > chance + 6 * Math.sqrt(chance) + 3 ? shared : 0;
}

/** Refuses channels whose cuts let the same events into both, which would overstate the sensitivity. */
export async function requireSeparate(parts: Likelihood["parts"], run: RunContext): Promise<void> {
  const all = parts.flatMap(({ name, views = [] }) => views.map((view) => ({ name, view })));
  const idsOf = (view: View): Promise<Uint32Array> =>
    run.kept(["sorted ids", viewKey(view)], () => sortedIds(view, run));
  for (const [index, first] of all.entries()) {
    for (const second of all.slice(index + 1)) {
      const whole = first.view.sample.wholes.find((name) => second.view.sample.wholes.includes(name));
      if (whole === undefined || first.name === second.name) continue;
      const shared = await run.kept(["shared events", viewKey(first.view), viewKey(second.view)], async () =>
        countShared(await idsOf(first.view), await idsOf(second.view)),
      );
      if (shared === 0) continue;
      throw new InputError(
        `"${first.name}" and "${second.name}" share ${shared} events of "${whole}", which would be counted twice. ` +
          "Make their cuts exclusive or, if they are separate data sets, give each a sample with its own yield.",
      );
    }
  }
}
