// Works out how an ONNX model is to be run and what its output means, from its graph and a trial on made-up events.
import { toBinary } from "@bufbuild/protobuf";
import { ModelProtoSchema } from "onnx-buf";
import { InputError } from "../../runtime/errors.ts";
import { randomStream } from "../../runtime/random.ts";
import { indicesBetween } from "../indices.ts";
import { readMetadata } from "../onnx-export/metadata.ts";
import { type ModelFormat, signalIndex } from "./model.ts";
import {
  chooseOutput,
  endingIn,
  includeWeights,
  inputsOf,
  labelsOf,
  logitsUnder,
  type OnnxFile,
  openBatchSize,
  readOnnx,
  sizeOf,
  sourceOf,
  takesMissing,
  unpacked,
  weightFilesOf,
} from "./onnx-graph.ts";
import type { RunnableGraph } from "./onnx-runtime.ts";
import { type OnnxModel, PROBABILITY_ROUNDING } from "./onnx-score.task.ts";

const TRIAL_EVENTS = 64;
/** A graph that ends in one of these has no bounds on its output, whatever the trial finds. */
const UNBOUNDED = /^(Gemm|MatMul|Add|Conv|(TreeEnsemble|Linear|SVM)Regressor)$/;

/**
 * The model's output for events of all scales, or for those from the `first` on. They do not come from the samples, so
 * that a model means the same in every notebook. An input of whole numbers may be an index, so it gets zeros.
 */
async function tryOut(graph: RunnableGraph, first = 0): Promise<Float64Array> {
  const random = randomStream(0, "ONNX trial");
  const draw = (_: unknown, event: number): number =>
    (event % 2 ? random.normal() : random.uniform()) * 10 ** ((event % 5) - 1);
  const features = graph.inputs.flatMap(({ type, width }) =>
    Array.from({ length: width }, () =>
      Float32Array.from({ length: TRIAL_EVENTS }, type.startsWith("int") ? () => 0 : draw),
    ),
  );
  return (await import("./onnx-runtime.ts")).runGraph(graph, features, indicesBetween(first, TRIAL_EVENTS));
}

/** Whether `some` are the last of `all`, but for rounding. */
function agree(some: Float64Array, all: Float64Array): boolean {
  const last = all.subarray(all.length - some.length);
  return some.every(
    (value, at) => Object.is(value, last[at]) || Math.abs(value - last[at]) <= 1e-3 * (1 + Math.abs(value)),
  );
}

interface TriedGraph {
  graph: RunnableGraph;
  tensor: string;
  values: Float64Array;
  outputs: number;
}

async function tryTensor(model: OnnxFile, tensor: string, given: Omit<RunnableGraph, "bytes">): Promise<TriedGraph> {
  const graph = { ...given, bytes: toBinary(ModelProtoSchema, endingIn(model, tensor)) };
  const values = await tryOut(graph);
  return { graph, tensor, values, outputs: values.length / TRIAL_EVENTS };
}

/** PyTorch fixes a batch's size at that of its example, often one event. Most such graphs take any, and far faster. */
async function inLargeBatches(model: OnnxFile, tried: TriedGraph): Promise<RunnableGraph> {
  const { inputs, shown } = tried.graph;
  if (!inputs[0].batch) return tried.graph;
  openBatchSize(model);
  const open = { shown, inputs: inputs.map((input) => ({ ...input, batch: undefined })) };
  const other = await tryTensor(model, tried.tensor, open).catch(() => undefined);
  return other?.outputs === tried.outputs && agree(other.values, tried.values) ? other.graph : tried.graph;
}

/** Batch normalisation that was left in training mode would make an event's score depend on the others in its batch. */
async function requireRepeatable({ graph, values }: TriedGraph): Promise<void> {
  if (agree(await tryOut(graph, TRIAL_EVENTS - 9), values)) return;
  throw new InputError(
    `${graph.shown} does not always give an event the same score, as happens with batch normalisation in ` +
      "training mode. Call model.eval() before exporting it.",
  );
}

/** The logits where the graph has them, and otherwise its output as it is. */
async function findScores(
  model: OnnxFile,
  output: string,
  given: Omit<RunnableGraph, "bytes">,
): Promise<TriedGraph & Pick<OnnxModel, "areProbabilities">> {
  const under = logitsUnder(model.graph, output);
  if (under) {
    const tried = await tryTensor(model, under.tensor, given);
    // Several sigmoids do not sum to 1, so their inputs are not what a softmax takes.
    if (under.isSigmoid === (tried.outputs === 1)) return { ...tried, areProbabilities: false };
  }
  const tried = await tryTensor(model, unpacked(model.graph, output), given);
  const isBounded = tried.values.every((value) => !(Math.abs(value - 0.5) > 0.5 + PROBABILITY_ROUNDING));
  const isLinear = tried.outputs === 1 && UNBOUNDED.test(sourceOf(model.graph, output)?.opType ?? "");
  return { ...tried, areProbabilities: isBounded && !isLinear };
}

export const onnxFormat: ModelFormat<OnnxModel> = {
  async inputs(file) {
    const model = await readOnnx(file);
    const inputs = inputsOf(model, file);
    const count = inputs.reduce((all, { shape }) => all + sizeOf(shape), 0);
    // A scikit-learn pipeline on a table has an input for each column.
    const columns = inputs.length > 1 && inputs.length === count ? inputs.map(({ name }) => name) : undefined;
    const names = readMetadata(model).features ?? columns;
    return { count: Number.isNaN(count) ? undefined : count, names, weightFiles: weightFilesOf(model, file) };
  },

  async read(file, { featureCount, signalClass, output }) {
    const onnx = await readOnnx(file);
    await includeWeights(onnx, file);
    const inputs = inputsOf(onnx, file).map((input) => {
      const shape = input.shape.map((size) => size || featureCount);
      return { ...input, shape, width: sizeOf(shape) };
    });
    const tried = await findScores(onnx, chooseOutput(onnx, file, output), { inputs, shown: file.shown });
    const { outputs, areProbabilities } = tried;
    const signal = signalIndex(file, { outputs, labels: labelsOf(onnx) }, signalClass);
    await requireRepeatable(tried);
    const graph = await inLargeBatches(onnx, tried);
    return {
      model: { graph, outputs, areProbabilities, signal, takesMissing: takesMissing(onnx) },
      summary: `an ONNX model${onnx.producerName && ` from ${onnx.producerName}`}`,
      trainedOn: readMetadata(onnx).trainedOn,
    };
  },
};
