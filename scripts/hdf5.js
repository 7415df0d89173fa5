import fs from "node:fs";
import vm from "node:vm";

const SOURCE = "node_modules/h5wasm/dist/node/hdf5_util.js";
const EMBEDDED = /(?<=function findWasmBinary\(\)\{return )binaryDecode\(('.*')\)(?=\}function getBinarySync)/s;

/**
 * h5wasm holds its WebAssembly in a string of 4 MB, which every thread would have to parse. This writes it as a file,
 * and gives esbuild's options for the rest of the library.
 */
export function hdf5Library() {
  const source = fs.readFileSync(SOURCE, "utf8");
  const [call, literal] = EMBEDDED.exec(source);
  fs.mkdirSync("dist/hdf5", { recursive: true });
  fs.writeFileSync("dist/hdf5/library.wasm", vm.runInNewContext(literal), "latin1");
  return {
    stdin: { contents: source.replace(call, 'require("node:fs").readFileSync(__dirname + "/../hdf5/library.wasm")') },
    outfile: "dist/node/hdf5-library.js",
  };
}
