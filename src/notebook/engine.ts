import fs from "node:fs";
import { assetPath } from "../runtime/assets.ts";

/** The release, and a hash of the code that computes results. The build writes both. */
export const ENGINE: { version: string; fingerprint: string } = JSON.parse(
  fs.readFileSync(assetPath("node/engine.json"), "utf8"),
);
