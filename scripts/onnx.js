import fs from "node:fs";
import zlib from "node:zlib";

const PACKAGE = "node_modules/onnxruntime-web";
const RUNTIME = `${PACKAGE}/dist/ort-wasm-simd-threaded`;

/**
 * Writes ONNX Runtime to dist/onnx. Its WebAssembly is the largest file
 * that ships, and Brotli makes it a megabyte smaller than the package's own compression would. That takes some seconds,
 * so the result is cached.
 */
export function writeOnnxRuntime() {
  const { version } = JSON.parse(fs.readFileSync(`${PACKAGE}/package.json`, "utf8"));
  const cached = `.cache/onnx-runtime-${version}.wasm.br`;
  if (!fs.existsSync(cached)) {
    const params = { [zlib.constants.BROTLI_PARAM_QUALITY]: 9, [zlib.constants.BROTLI_PARAM_LGWIN]: 24 };
    fs.mkdirSync(".cache", { recursive: true });
    fs.writeFileSync(cached, zlib.brotliCompressSync(fs.readFileSync(`${RUNTIME}.wasm`), { params }));
  }
  fs.rmSync("dist/onnx", { recursive: true, force: true });
  fs.cpSync(cached, "dist/onnx/runtime.wasm.br");
  fs.cpSync(`${RUNTIME}.mjs`, "dist/onnx/runtime.mjs");
}
