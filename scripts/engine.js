import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

/** Files that the engine reads at run time, by their place under dist/. The HDF5 filters are WebAssembly too. */
const assets = {
  "fonts/DejaVuSans.ttf": "node_modules/dejavu-fonts-ttf/ttf/DejaVuSans.ttf",
  "fonts/LICENSE": "node_modules/dejavu-fonts-ttf/LICENSE",
  "wasm/resvg.wasm": "node_modules/@resvg/resvg-wasm/index_bg.wasm",
  "wasm/tfjs-backend-wasm-simd.wasm": "node_modules/@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm",
  "hdf5/library.mjs": "node_modules/h5wasm/dist/node/hdf5_util.js",
  "hdf5/LICENSE": "node_modules/h5wasm/LICENSE.txt",
  ...Object.fromEntries(
    ["libH5Zblosc.so", "libH5Zblosc2.so", "libH5Zbz2.so", "libH5Zlz4.so", "libH5Zlzf.so", "libH5Zzstd.so"].map(
      (file) => [`hdf5/filters/${file}`, `node_modules/h5wasm-plugins/plugins/${file}`],
    ),
  ),
};

/** Bundled CommonJS libraries expect `require`, which an ES module lacks. */
const banner =
  'import{createRequire as mllCreateRequire}from"node:module";const require=mllCreateRequire(import.meta.url);';

/** A hash of all that can change a number. Stored results are keyed by it, so no release serves another's. */
function engineFingerprint() {
  const hash = createHash("sha256");
  const sources = globSync(["src/**/*.ts", "package-lock.json"], { ignore: "src/{extension,cli,figures,batch}/**" });
  for (const file of sources.sort()) hash.update(fs.readFileSync(file, "utf8").replaceAll("\r\n", "\n"));
  return hash.digest("hex").slice(0, 16);
}

/**
 * Bundles every Node entry point into dist/node, split so that a dynamic import costs nothing until it is reached.
 * An entry is a `NAME.entry.ts` (a process or thread) or a `NAME.task.ts` (work for a thread).
 * It gives the files that went in.
 */
export async function buildEngine() {
  const entries = globSync("src/**/*.{entry,task}.ts").map((file) => ({
    in: file,
    out: path.basename(file).replace(/(\.entry)?\.ts$/, ""),
  }));
  fs.rmSync("dist/node", { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: entries,
    outdir: "dist/node",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    minify: !process.env.MLL_READABLE_BUILD,
    banner: { js: banner },
    // These builds need no canvas and no data files beside them.
    alias: {
      "vega-canvas": "./node_modules/vega-canvas/build/vega-canvas.browser.js",
      pdfkit: "./node_modules/pdfkit/js/pdfkit.standalone.js",
    },
    define: { __filename: "import.meta.filename" },
    external: ["@tensorflow/tfjs-node"],
    metafile: true,
    logLevel: "warning",
  });
  const { version } = JSON.parse(fs.readFileSync("package.json", "utf8"));
  fs.writeFileSync("dist/node/engine.json", JSON.stringify({ version, fingerprint: engineFingerprint() }));
  for (const [place, source] of Object.entries(assets)) fs.cpSync(source, path.join("dist", place));
  return [...Object.keys(metafile.inputs), ...Object.values(assets)];
}
