import "@tensorflow/tfjs-backend-wasm";
import * as core from "@tensorflow/tfjs-core";
import * as layers from "@tensorflow/tfjs-layers";
import { assetPath } from "../../runtime/assets.ts";
import type { TensorFlow } from "./library.ts";

export async function loadBundled(): Promise<TensorFlow> {
  // The backend looks for its .wasm file in __dirname, which an ES module lacks.
  Reflect.set(globalThis, "__dirname", assetPath("wasm"));
  const started = await core.setBackend("wasm");
  Reflect.deleteProperty(globalThis, "__dirname");
  if (!started) throw new Error("TensorFlow.js could not start its WebAssembly backend.");
  return { backend: "wasm", core, layers };
}
