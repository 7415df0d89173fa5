// Runs ONNX models in the WebAssembly build of ONNX Runtime, on the calling thread.
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { brotliDecompressSync } from "node:zlib";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { assetPath } from "../../runtime/assets.ts";
import { InputError, messageOf } from "../../runtime/errors.ts";
import { pick } from "../indices.ts";
import type { Features } from "../learner.ts";
import type { OnnxInput } from "./onnx-graph.ts";

/** A graph with one output, which holds a row of numbers for each event. */
export interface RunnableGraph {
  bytes: Uint8Array;
  /** They take the features in order. */
  inputs: (OnnxInput & { width: number })[];
  shown: string;
}

/** Enough events to repay the cost of a call, and few enough for a wide layer's values to stay in the cache. */
const BATCH = 1024;

// Blocks of events are already shared among our own threads. Failures are thrown, and need not be logged as well.
Object.assign(env.wasm, {
  numThreads: 1,
  wasmPaths: { mjs: pathToFileURL(assetPath("onnx/runtime.mjs")).href },
  wasmBinary: brotliDecompressSync(fs.readFileSync(assetPath("onnx/runtime.wasm.br"))),
});
env.logLevel = "fatal";
const QUIET = { logSeverityLevel: 4 } as const;

function tensorOf({ type }: OnnxInput, values: Float32Array, shape: number[]): Tensor {
  if (type === "float32") return new Tensor(type, values, shape);
  if (type === "float64") return new Tensor(type, Float64Array.from(values), shape);
  const odd = values.find((value) => !Number.isInteger(value));
  if (odd !== undefined) throw new Error(`an input that takes whole numbers was given ${odd}`);
  return type === "int32"
    ? new Tensor(type, Int32Array.from(values), shape)
    : new Tensor(type, BigInt64Array.from(values, BigInt), shape);
}

/** The inputs for `size` events from `first` on. A batch of fixed size is filled up with the last event. */
function feedsOf(
  { inputs }: RunnableGraph,
  columns: Float32Array[],
  first: number,
  size: number,
): Record<string, Tensor> {
  const last = columns[0].length - 1;
  let feature = 0;
  const feeds = inputs.map((input) => {
    const { name, width, batch, shape } = input;
    const values = new Float32Array(size * width);
    for (let place = 0; place < width; place++) {
      const column = columns[feature++];
      for (let row = 0; row < size; row++) values[row * width + place] = column[Math.min(first + row, last)];
    }
    return [name, tensorOf(input, values, batch === null ? shape : [size, ...shape])];
  });
  return Object.fromEntries(feeds);
}

async function run(graph: RunnableGraph, features: Features, events: Uint32Array): Promise<Float64Array> {
  const session = await InferenceSession.create(graph.bytes, QUIET);
  try {
    const { batch } = graph.inputs[0];
    const step = batch === null ? 1 : (batch ?? BATCH);
    const span = step * Math.ceil(BATCH / step);
    let outputs: Float64Array | undefined;
    let columns: Float32Array[] = [];
    for (let first = 0; first < events.length; first += step) {
      if (first % span === 0) columns = features.map((column) => pick(column, events.subarray(first, first + span)));
      const count = Math.min(step, events.length - first);
      const size = batch === undefined ? count : step;
      const [{ data }] = Object.values(await session.run(feedsOf(graph, columns, first % span, size), QUIET));
      const width = data.length / size;
      if (!Number.isInteger(width)) throw new Error(`it gives ${data.length} numbers for ${size} events`);
      outputs ??= new Float64Array(events.length * width);
      outputs.set((data as Float32Array).subarray(0, count * width), first * width);
    }
    return outputs ?? new Float64Array();
  } finally {
    await session.release();
  }
}

/** The runtime has one stack, so a thread's jobs must not interleave their calls. */
let queue: Promise<unknown> = Promise.resolve();

/** The graph's output for these events, row by row. */
export function runGraph(graph: RunnableGraph, features: Features, events: Uint32Array): Promise<Float64Array> {
  const outputs = queue.then(() => run(graph, features, events));
  queue = outputs.catch(() => {});
  return outputs.catch((error) => {
    const cause = messageOf(error)
      .replace(/^.*ERROR_MESSAGE: /, "")
      .split("\n")[0];
    const remedy = 'Check "features", and export the model with standard operators and 32-bit floats.';
    throw new InputError(`ONNX Runtime cannot run ${graph.shown} (${cause}). ${remedy}`);
  });
}
