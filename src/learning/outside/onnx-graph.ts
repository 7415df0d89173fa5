// Reads an ONNX file, and finds in its graph where the features go in and where the scores come out.
import fs from "node:fs/promises";
import path from "node:path";
import { create, fromBinary } from "@bufbuild/protobuf";
import {
  type GraphProto,
  type ModelProto,
  ModelProtoSchema,
  type NodeProto,
  type TensorProto,
  TensorProto_DataLocation,
  TensorProto_DataType,
  type ValueInfoProto,
  ValueInfoProtoSchema,
} from "onnx-buf";
import { InputError, unknownName } from "../../runtime/errors.ts";
import type { ModelFile } from "./model.ts";

export type OnnxFile = ModelProto & { graph: GraphProto };

export async function readOnnx({ path: place, shown }: ModelFile): Promise<OnnxFile> {
  const bytes = await fs.readFile(place);
  try {
    const model = fromBinary(ModelProtoSchema, bytes);
    if (model.graph?.output.length) return model as OnnxFile;
  } catch {
    // The library's message speaks of wire types, which would not help.
  }
  throw new InputError(`${shown} is damaged, or is not an ONNX model. Export it again.`);
}

const externalTensors = ({ initializer, node }: GraphProto): TensorProto[] =>
  [...initializer, ...node.flatMap(({ attribute }) => attribute.flatMap(({ t }) => t ?? []))].filter(
    ({ dataLocation }) => dataLocation === TensorProto_DataLocation.EXTERNAL,
  );

const placeOf = ({ externalData }: TensorProto): Record<string, string | undefined> =>
  Object.fromEntries(externalData.map(({ key, value }) => [key, value]));

/** The files beside the model that hold its weights. PyTorch writes one by default. */
export function weightFilesOf({ graph }: OnnxFile, { shown }: ModelFile): string[] {
  const files = [...new Set(externalTensors(graph).map((tensor) => placeOf(tensor).location ?? ""))];
  const outside = files.find((file) => path.isAbsolute(file) || file.split(/[\\/]/).includes(".."));
  if (outside === undefined) return files;
  throw new InputError(`${shown} keeps its weights in ${outside}, outside its own folder. Export it as one file.`);
}

export async function includeWeights(model: OnnxFile, file: ModelFile): Promise<void> {
  for (const name of weightFilesOf(model, file)) {
    const bytes = new Uint8Array(await fs.readFile(path.join(path.dirname(file.path), name)));
    for (const tensor of externalTensors(model.graph)) {
      const { location, offset = 0, length = Infinity } = placeOf(tensor);
      if (location !== name) continue;
      tensor.rawData = bytes.subarray(Number(offset), Number(offset) + Number(length));
      tensor.dataLocation = TensorProto_DataLocation.DEFAULT;
      tensor.externalData = [];
    }
  }
}

const { FLOAT, DOUBLE, INT32, INT64 } = TensorProto_DataType;
const ELEMENT_TYPES = { [FLOAT]: "float32", [DOUBLE]: "float64", [INT32]: "int32", [INT64]: "int64" } as const;

export interface OnnxInput {
  name: string;
  type: (typeof ELEMENT_TYPES)[keyof typeof ELEMENT_TYPES];
  /** The events in a batch, where the file fixes that. It is `null` for an input of one event with no axis of events. */
  batch?: number | null;
  /** Of one event. A size that the file leaves open is NaN. */
  shape: number[];
}

export const sizeOf = (shape: number[]): number => shape.reduce((all, size) => all * size, 1);

const tensorTypeOf = ({ type }: ValueInfoProto) => (type?.value.case === "tensorType" ? type.value.value : undefined);

/** Old exporters list the weights among the inputs. */
const fedInputs = ({ input, initializer }: GraphProto): ValueInfoProto[] =>
  input.filter(({ name }) => !initializer.some((weights) => weights.name === name));

export function inputsOf({ graph }: OnnxFile, { shown }: ModelFile): OnnxInput[] {
  const all = fedInputs(graph);
  return all.map((input) => {
    const { name } = input;
    const { elemType = 0, shape } = tensorTypeOf(input) ?? {};
    const type = ELEMENT_TYPES[elemType as keyof typeof ELEMENT_TYPES];
    if (!type)
      throw new InputError(`The input "${name}" of ${shown} does not take numbers. Export it with float inputs.`);
    const sizes = shape?.dim.map(({ value }) =>
      value.case === "dimValue" && value.value > 0 ? Number(value.value) : NaN,
    );
    const [batch, ...rest] = sizes ?? [NaN, NaN];
    if (all.length === 1 && rest.length === 0 && batch > 1) return { name, type, batch: null, shape: [batch] };
    if (rest.some(Number.isNaN) && (all.length > 1 || rest.length > 1)) {
      const remedy = "Export it with a fixed number of values for each event.";
      throw new InputError(`The input "${name}" of ${shown} has a size that may vary. ${remedy}`);
    }
    return { name, type, batch: batch || undefined, shape: rest };
  });
}

/** Declares that a batch may hold any number of events. Whether the graph allows that is for the caller to try. */
export function openBatchSize({ graph }: OnnxFile): void {
  for (const input of fedInputs(graph)) {
    const [events] = tensorTypeOf(input)?.shape?.dim ?? [];
    if (events) events.value = { case: "dimParam", value: "events" };
  }
  graph.valueInfo = [];
}

/** What converters call the output that holds the scores, beside a label or other outputs. */
const SCORE_NAMES = ["probabilities", "output_probability", "score", "scores", "logit", "logits"];

/** The name of the output that holds the scores. */
export function chooseOutput({ graph }: OnnxFile, { shown }: ModelFile, given: string | undefined): string {
  const holdsScores = (output: ValueInfoProto): boolean =>
    output.type?.value.case === "sequenceType" || [FLOAT, DOUBLE].includes(tensorTypeOf(output)?.elemType ?? 0);
  const names = graph.output.filter(holdsScores).map(({ name }) => name);
  if (names.length === 0)
    throw new InputError(`${shown} gives labels and no scores. Export it with its probabilities.`);
  if (given !== undefined && !names.includes(given))
    throw unknownName(`${shown} has no output of scores named "${given}".`, given, names, "output");
  const chosen = given ?? (names.length === 1 ? names[0] : SCORE_NAMES.find((name) => names.includes(name)));
  if (chosen !== undefined) return chosen;
  throw new InputError(
    `${shown} has the outputs ${names.join(", ")}. Say which is the score, as in "output: ${names[0]}".`,
  );
}

/** These change only the type or shape of the scores. ZipMap makes a dictionary of each row, which the runtime cannot return. */
const REPACKING = ["Identity", "ZipMap", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze"];

/** The node that computes a tensor's values. */
export function sourceOf(graph: GraphProto, tensor: string): NodeProto | undefined {
  let wanted = tensor;
  // Nodes are stored in the order in which they run.
  for (const node of graph.node.toReversed()) {
    if (!node.output.includes(wanted)) continue;
    if (!REPACKING.includes(node.opType)) return node;
    wanted = node.input[0];
  }
  return undefined;
}

/** The tensor of scores that an output passes on, or the output itself. */
export const unpacked = (graph: GraphProto, output: string): string =>
  graph.node.reduceRight(
    (wanted, node) =>
      node.output[0] === wanted && ["Identity", "ZipMap"].includes(node.opType) ? node.input[0] : wanted,
    output,
  );

/** The tensors that a node reads. The branches of an If or the body of a Loop may read any from around them. */
const readBy = ({ input, attribute }: NodeProto): string[] => [
  ...input,
  ...attribute.flatMap(({ g }) => (g ? [...g.node.flatMap(readBy), ...g.output.map(({ name }) => name)] : [])),
];

/** The model with this tensor as its only output, and without the nodes that it does not need. */
export function endingIn(model: OnnxFile, tensor: string): OnnxFile {
  const needed = new Set([tensor]);
  for (const node of model.graph.node.toReversed()) {
    if (node.output.some((name) => needed.has(name))) for (const name of readBy(node)) needed.add(name);
  }
  const node = model.graph.node.filter(({ output }) => output.some((name) => needed.has(name)));
  return { ...model, graph: { ...model.graph, node, output: [create(ValueInfoProtoSchema, { name: tensor })] } };
}

/** The logits under a final sigmoid or softmax. A 32-bit probability rounds to 1, and cannot tell the purest events apart. */
export function logitsUnder(graph: GraphProto, tensor: string): { tensor: string; isSigmoid: boolean } | undefined {
  let node = sourceOf(graph, tensor);
  if (node?.opType === "Concat" && node.input.length === 2) {
    // scikit-learn's networks end in the two columns 1 − p and p.
    const [first, second] = node.input.map((input) => sourceOf(graph, input));
    if (first?.opType === "Sub" && sourceOf(graph, first.input[1]) === second) node = second;
  }
  if (node?.opType !== "Sigmoid" && node?.opType !== "Softmax") return undefined;
  return { tensor: node.input[0], isSigmoid: node.opType === "Sigmoid" };
}

/** The classes' labels, where scikit-learn's or LightGBM's converter has stored them. */
export function labelsOf({ graph }: OnnxFile): string[] | undefined {
  const attribute = graph.node
    .flatMap((node) => node.attribute)
    .findLast(({ name }) => name.startsWith("classlabels_"));
  const tensor = graph.initializer.find(({ name }) => name === "classes");
  const texts = attribute?.strings ?? tensor?.stringData;
  const numbers = attribute?.ints ?? tensor?.int32Data;
  return texts?.length ? texts.map((text) => new TextDecoder().decode(text)) : numbers?.map(String);
}

/** Whether the graph has a step that gives NaN a meaning. Elsewhere a ReLU or a comparison may silently turn it into a number. */
export const takesMissing = ({ graph, functions }: OnnxFile): boolean =>
  [graph, ...functions].some(({ node }) => node.some(({ opType }) => /^(IsNaN|Imputer|TreeEnsemble)/.test(opType)));
