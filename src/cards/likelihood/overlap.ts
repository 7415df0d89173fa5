import type { Likelihood } from "../../analysis/likelihood.ts";
import { type View, viewWeights } from "../../analysis/templates/views.ts";
import { InputError } from "../../runtime/errors.ts";
import { keptStep } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";

const sortedIds = keptStep("cards/sorted ids", async (view: View, run: Work) => {
  const { ids, weights } = await view.sample.load([], run);
  const selected = await viewWeights(view, weights, run);
  return ids.filter((_, event) => selected[event] !== 0).sort();
});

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

const sharedEvents = keptStep("cards/shared events", async ([first, second]: View[], run: Work) =>
  countShared(await sortedIds(first, run), await sortedIds(second, run)),
);

/** Refuses channels whose cuts let the same events into both, which would overstate the sensitivity. */
export async function requireSeparate(parts: Likelihood["parts"], run: Work): Promise<void> {
  const all = parts.flatMap(({ name, views = [] }) => views.map((view) => ({ name, view })));
  for (const [index, first] of all.entries()) {
    for (const second of all.slice(index + 1)) {
      const whole = first.view.sample.wholes.find((name) => second.view.sample.wholes.includes(name));
      if (whole === undefined || first.name === second.name) continue;
      const shared = await sharedEvents([first.view, second.view], run);
      if (shared === 0) continue;
      throw new InputError(
        `"${first.name}" and "${second.name}" share ${shared} events of "${whole}", which would be counted twice. ` +
          "Make their cuts exclusive or, if they are separate data sets, give each a sample with its own yield.",
      );
    }
  }
}
