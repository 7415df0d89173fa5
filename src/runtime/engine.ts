import fs from "node:fs";
import { assetPath } from "./assets.ts";

/** The folders of src/ whose code can change a result. */
export type CodeLayer =
  | "runtime"
  | "numerics"
  | "events"
  | "samples"
  | "learning"
  | "ratios"
  | "statistics"
  | "analysis"
  | "cards"
  | "notebook";

/** The release, and for each layer a hash of its code and of all that it imports. The build writes both. */
export const ENGINE: { version: string; fingerprints: Record<CodeLayer, string> } = JSON.parse(
  fs.readFileSync(assetPath("node/engine.json"), "utf8"),
);
