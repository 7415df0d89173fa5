import { ENGINE } from "../runtime/engine.ts";
import { keyOf } from "../runtime/hash.ts";
import type { PlanRecord } from "./plan-context.ts";
import type { KeyParts, PlannedPoint, ReadyCard } from "./planned.ts";
import type { NotebookState } from "./state.ts";

type Identity = Pick<ReadyCard, "inputs" | "files" | "keyParts" | "key" | "resultKey">;

const keyOverPoints = (points: PlannedPoint[], name: string): string =>
  keyOf(
    points.map((point) => ("cards" in point ? point.cards.find((card) => card.name === name)?.resultKey : point.error)),
  );

/** A card's keys, from its settings, the cards that it names, and what its kind asked for while planning it. */
export function identify(
  notebook: NotebookState,
  { name, kind, syntax, setting, settings, plan, points }: Omit<ReadyCard, keyof Identity>,
  named: ReadyCard[],
  record: PlanRecord,
): Identity {
  const isScan = points.length > 0;
  // A scan quotes the line at the notebook's own values, and gives those values to points that leave them out.
  const scanned = new Set(record.points.flatMap(Object.keys));
  const ownValues = [...scanned].map((parameter) => setting.values[parameter]);
  const keyParts: KeyParts = {
    engine: ENGINE.fingerprints.notebook,
    seed: notebook.outline.seed,
    written: keyOf(syntax.value),
    settings: keyOf(kind.kind, name, settings, ownValues),
    luminosity: record.luminosity,
    observed: record.observed,
    files: record.files.map((file) => [file.shown, file.hash]),
    inputs: named.map((input) => [input.name, isScan ? keyOverPoints(points, input.name) : input.key]),
  };
  // `dependsOn` may hold what is in no card, such as the trust that decides which library trains a model.
  const key = notebook.key({ ...keyParts, written: undefined }, record.points, plan.dependsOn);
  const resultKey = plan.dependsOn === undefined ? key : notebook.key(keyParts.settings, plan.dependsOn);
  const used = isScan ? points.flatMap((point) => ("cards" in point ? point.cards : [])) : named;
  const all = [...record.files, ...(record.variantFiles ?? []), ...used.flatMap((input) => input.files)];
  const files = [...new Map(all.map((file) => [file.path, file])).values()];
  return { inputs: isScan ? [] : named, files, keyParts, key, resultKey };
}
