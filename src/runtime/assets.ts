import { createRequire } from "node:module";
import path from "node:path";

/** The path of a built file. This module lies two folders deep both as source and as a bundle (dist/node). */
export const assetPath = (place: string): string => path.join(import.meta.filename, "../../../dist", place);

/** `require`, as seen from dist/node. */
export const loadBuilt: NodeJS.Require = createRequire(assetPath("node/engine.js"));
