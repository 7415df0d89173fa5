import { readFile } from "node:fs/promises";
import type { Likelihood } from "../../analysis/likelihood.ts";
import { isObserved, rescaled } from "../../analysis/region.ts";
import { idleModifierWarnings } from "../../analysis/warnings.ts";
import { InputError } from "../../runtime/errors.ts";
import { storedStep, type Unkeyed, unkeyed } from "../../runtime/step.ts";
import { readWorkspace } from "../../statistics/pyhf/read.ts";
import type { PlanContext } from "../card.ts";
import type { LikelihoodSettings } from "./schema.ts";

const workspaceModel = storedStep(
  "cards/workspace",
  async ({ path, measurement }: { hash: string; measurement?: string; path: Unkeyed<string> }) =>
    readWorkspace(new TextDecoder().decode(await readFile(path.value)), measurement),
);

export async function fromWorkspace(
  pattern: string,
  { measurement }: LikelihoodSettings,
  context: PlanContext,
): Promise<Likelihood> {
  const files = await context.files(pattern);
  if (files.length > 1) {
    throw new InputError(
      `"${pattern}" matches ${files.length} files. Give each workspace a likelihood, and combine them.`,
    );
  }
  const [{ path, hash }] = files;
  const model = await workspaceModel({ hash, measurement, path: unkeyed(path) }, context);
  const { name } = context;
  const { scale } = context.luminosity();
  const region = rescaled(
    { name, model, warnings: idleModifierWarnings({ name, model }) },
    { signal: scale, background: scale },
  );
  return { parts: [{ name, eventsKey: hash }], observed: isObserved(region), regions: async () => [region] };
}
