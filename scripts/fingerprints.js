import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";

const LAYERS = "runtime numerics events samples learning ratios statistics analysis cards notebook".split(" ");

/** The text of every file that a fingerprint may depend on, by its path from the project's root. */
export function readSources() {
  const files = globSync(["src/**", "scripts/*.js", "package-lock.json"]).sort();
  return new Map(files.map((file) => [file, fs.readFileSync(file, "utf8").replaceAll("\r\n", "\n")]));
}

const folderOf = (file) => file.split("/")[1];

/** A folder of src/, and those that it imports, however indirectly. */
function reachOf(layer, sources) {
  const reach = new Set([layer]);
  for (const folder of reach) {
    for (const [file, text] of sources) {
      if (!file.startsWith(`src/${folder}/`)) continue;
      for (const [, relative] of text.matchAll(/["'`](\.\.\/[^"'`]+)["'`]/g)) {
        const target = path.posix.join(path.posix.dirname(file), relative);
        if (target.startsWith("src/")) reach.add(folderOf(target));
      }
    }
  }
  return reach;
}

/**
 * For each layer, a hash of all that can change its numbers: the code that it reaches, the libraries, and the scripts
 * that compile and patch them. MLL's own version is left out, so a release keeps the values of layers it did not touch.
 */
export function layerFingerprints(sources = readSources()) {
  const { "": _own, ...libraries } = JSON.parse(sources.get("package-lock.json")).packages;
  const fingerprintOf = (layer) => {
    const reach = reachOf(layer, sources);
    const code = [...sources].filter(([file]) => file.startsWith("scripts/") || reach.has(folderOf(file)));
    return createHash("sha256")
      .update(JSON.stringify([libraries, code]))
      .digest("hex")
      .slice(0, 16);
  };
  return Object.fromEntries(LAYERS.map((layer) => [layer, fingerprintOf(layer)]));
}
