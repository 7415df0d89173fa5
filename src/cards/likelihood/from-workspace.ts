import { readFile } from "node:fs/promises";
import { InputError } from "../../runtime/errors.ts";
import { isObserved, rescaled } from "../../statistics/densities/region.ts";
import type { PlanContext } from "../card.ts";
import type { Likelihood } from "./product.ts";
import type { LikelihoodSettings } from "./schema.ts";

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
  const model = await context.stored(["workspace", hash, measurement], async () => {
    const { readWorkspace } = await import("../../statistics/pyhf/read.ts");
    return readWorkspace(new TextDecoder().decode(await readFile(path)), measurement);
  });
  const { name } = context;
  const { scale } = context.luminosity();
  const region = rescaled({ name, model }, { signal: scale, background: scale });
  return { parts: [{ name, eventsKey: hash }], observed: isObserved(region), regions: async () => [region] };
}
