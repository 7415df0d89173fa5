import fs from "node:fs";
import path from "node:path";
import { gaussianScan } from "../support/gaussian-scan.ts";

export const NOTEBOOK = gaussianScan({ simulated: 5000, dim: 2, over: { shift: [0.5, 1], events: [50, 200] } });
// A shell must take all of this name as text.
export const NAME = "it's a $(touch hit) `touch hit`; x.mll";
export const folderIn = (stdout) => / in (.*)$/m.exec(stdout)[1];

/** Puts shell scripts in the place of a scheduler's programs. `calls` gives the arguments that one has been given. */
export function standIns(folder, scripts) {
  const bin = path.join(folder, "bin");
  fs.mkdirSync(bin);
  for (const [name, script] of Object.entries(scripts))
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\nprintf '%s\\n' "$*" >>"$0.calls"\n${script}\n`, { mode: 0o755 });
  const calls = (name) =>
    fs
      .readFileSync(path.join(bin, `${name}.calls`), "utf8")
      .trim()
      .split("\n");
  return { env: { PATH: `${bin}:${process.env.PATH}` }, calls };
}
