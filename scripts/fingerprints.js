import { createHash } from "node:crypto";
import fs from "node:fs";
import { globSync } from "tinyglobby";

const LAYERS = "runtime numerics events samples learning ratios statistics analysis cards notebook".split(" ");

/** For each layer, a hash of all that can change its numbers. Stored values are keyed by it. */
export function layerFingerprints() {
  const hash = createHash("sha256");
  const sources = globSync(["src/**/*.ts", "package-lock.json"], { ignore: "src/{extension,cli,figures,batch}/**" });
  for (const file of sources.sort()) hash.update(fs.readFileSync(file, "utf8").replaceAll("\r\n", "\n"));
  const fingerprint = hash.digest("hex").slice(0, 16);
  return Object.fromEntries(LAYERS.map((layer) => [layer, fingerprint]));
}
