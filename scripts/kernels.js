import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";

const CACHE = ".cache/kernels";

/** A kernel has no heap. It works on a shared memory that src/runtime/kernels.ts lays out and hands to it. */
const FLAGS = [
  ...["-O3", "--noAssert", "--runtime", "stub", "--use", "abort="],
  ...["--enable", "simd,threads", "--importMemory", "--noExportMemory", "--sharedMemory", "--maximumMemory", "65536"],
  ...(process.env.MLL_READABLE_BUILD ? ["--debug"] : []),
];

/** Kernels may import each other's files, so those that an entry reaches are followed. */
function sourcesOf(entry) {
  const files = new Set([entry]);
  for (const file of files) {
    for (const [, name] of fs.readFileSync(file, "utf8").matchAll(/from "(\..*?)"/g)) {
      files.add(path.join(path.dirname(file), `${name}.ts`));
    }
  }
  return [...files];
}

function fingerprint(entry) {
  const hash = createHash("sha256").update(FLAGS.join(" "));
  for (const file of ["node_modules/assemblyscript/package.json", ...sourcesOf(entry)]) {
    hash.update(fs.readFileSync(file));
  }
  return hash.digest("hex").slice(0, 16);
}

async function compile(entry, output) {
  const { main } = await import("assemblyscript/asc");
  const { error, stderr } = await main([entry, "--outFile", output, ...FLAGS]);
  if (error) throw new Error(`${entry} does not compile:\n${stderr}`);
}

/** Compiles each AssemblyScript entry NAME/kernels/index.ts to dist/kernels/NAME.wasm, unless it is in the cache. */
export async function buildKernels() {
  for (const entry of globSync("src/**/kernels/index.ts")) {
    const name = entry.split("/").at(-3);
    const cached = path.join(CACHE, `${name}-${fingerprint(entry)}.wasm`);
    if (!fs.existsSync(cached)) await compile(entry, cached);
    fs.cpSync(cached, `dist/kernels/${name}.wasm`);
  }
}
