import { createRequire } from "node:module";
import path from "node:path";
import util from "node:util";
import { globSync } from "tinyglobby";
import type { TensorFlow } from "./bundled.ts";
import { registerNormalization } from "./normalization.ts";

const NATIVE = "@tensorflow/tfjs-node";

/** A copy of TensorFlow.js joins the state that it finds in these globals, even that of one which failed to load. */
function forgetOtherCopies(): void {
  for (const name of ["_tfengine", "_tfGlobals"]) Reflect.deleteProperty(globalThis, name);
}

/** tfjs-node as seen from a file, if it is there and was built. */
function loadNative(from: string): TensorFlow | undefined {
  const load = createRequire(from);
  try {
    const cwd = path.dirname(load.resolve(`${NATIVE}/package.json`));
    if (globSync("lib/napi-v*/tfjs_binding.node", { cwd }).length === 0) return undefined;
    // tfjs-node 4.22 calls these, which Node 23 removed.
    Object.assign(util, { isArray: Array.isArray, isNullOrUndefined: (value: unknown) => (value ?? null) === null });
    forgetOtherCopies();
    const library = load(NATIVE);
    return { backend: "tfjs-node", core: library, layers: library };
  } catch {
    return undefined;
  }
}

async function load(trustedFolder: string | undefined): Promise<TensorFlow> {
  const native =
    loadNative(import.meta.filename) ?? (trustedFolder && loadNative(path.join(trustedFolder, "index.js")));
  if (native) return native;
  forgetOtherCopies();
  return (await import("./bundled.ts")).loadBundled();
}

const loaded = new Map<string | undefined, Promise<TensorFlow>>();

/** tfjs-node from MLL's own installation, or else from the trusted folder, or else the bundled backend. */
export async function loadTensorFlow(trustedFolder: string | undefined): Promise<TensorFlow> {
  const loading =
    loaded.get(trustedFolder) ??
    load(trustedFolder).then((tensorflow) => {
      registerNormalization(tensorflow);
      return tensorflow;
    });
  loaded.set(trustedFolder, loading);
  const tensorflow = await loading;
  // Tensors find their engine through this global, which another copy may have taken since.
  Reflect.set(globalThis, "_tfengine", tensorflow.core.engine());
  return tensorflow;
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
