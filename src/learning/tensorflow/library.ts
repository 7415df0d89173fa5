import { createRequire } from "node:module";
import path from "node:path";
import util from "node:util";
import type * as Core from "@tensorflow/tfjs-core";
import type * as Layers from "@tensorflow/tfjs-layers";
import { globSync } from "tinyglobby";

/** tfjs-node brings its own copies of these libraries, which must not be mixed with the bundled ones. */
export interface TensorFlow {
  backend: "tfjs-node" | "wasm";
  core: typeof Core;
  layers: typeof Layers;
}

const NATIVE = "@tensorflow/tfjs-node";

/** tfjs-node as seen from a file, if it is there and its native part loads. */
function loadNative(from: string): TensorFlow | undefined {
  const load = createRequire(from);
  try {
    // An install that failed to build leaves the JavaScript behind, and loading that would spoil the bundled copy.
    const cwd = path.dirname(load.resolve(`${NATIVE}/package.json`));
    load(globSync("lib/napi-v*/tfjs_binding.node", { cwd, absolute: true }).sort().at(-1) ?? "");
  } catch {
    return undefined;
  }
  // tfjs-node 4.22 calls these, which Node 23 removed.
  Object.assign(util, { isArray: Array.isArray, isNullOrUndefined: (value: unknown) => (value ?? null) === null });
  const library = load(NATIVE);
  return { backend: "tfjs-node", core: library, layers: library };
}

async function load(trustedFolder: string | undefined): Promise<TensorFlow> {
  const native = loadNative(import.meta.url) ?? (trustedFolder && loadNative(path.join(trustedFolder, "index.js")));
  return native || (await import("./bundled.ts")).loadBundled();
}

let loaded: Promise<TensorFlow> | undefined;

/** TensorFlow.js keeps global state, so a thread stays with the first backend that it loads. */
export function loadTensorFlow(trustedFolder: string | undefined): Promise<TensorFlow> {
  loaded ??= load(trustedFolder);
  return loaded;
}

/**
 * Call this before the threads load the native library, which reads the process's environment. Each fold has a thread
 * of ours, so TensorFlow starts none: that keeps to the cap on threads, and to one order of summation.
 */
export function configureNative(): void {
  process.env.TF_CPP_MIN_LOG_LEVEL ??= "2";
  process.env.TF_NUM_INTRAOP_THREADS ??= "1";
  process.env.TF_NUM_INTEROP_THREADS ??= "1";
}
