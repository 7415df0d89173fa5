import path from "node:path";
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import * as core from "@tensorflow/tfjs-core";
import * as layers from "@tensorflow/tfjs-layers";
import { assetPath } from "../../runtime/assets.ts";
import type { TensorFlow } from "./library.ts";

export async function loadBundled(): Promise<TensorFlow> {
  // Production mode drops the library's advice to install tfjs-node.
  core.enableProdMode();
  setWasmPaths(assetPath("wasm") + path.sep);
  if (!(await core.setBackend("wasm"))) throw new Error("TensorFlow.js could not start its WebAssembly backend.");
  return { backend: "wasm", core, layers };
}
