// tensorflowjs_converter copies a Keras 3 model's configuration as it is, but TensorFlow.js reads only that of Keras 2.
import type { NamedTensorMap } from "@tensorflow/tfjs-core";
import type { LayersModel } from "@tensorflow/tfjs-layers";

type Json = null | boolean | number | string | Json[] | Fields;
type Fields = { [key: string]: Json };

/** A layer's name, which of its calls is meant, and which of that call's outputs. */
type Source = [string, number, number];

const isFields = (value: Json | undefined): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Every Keras 3 model begins with an input layer that has this key. */
export const isKeras3 = (topology: object): boolean => JSON.stringify(topology).includes('"batch_shape":');

/** Settings that TensorFlow.js would ignore or read otherwise, and so give other scores than Keras. */
function requireSameMeaning(kind: Json, config: Fields): void {
  const odd =
    (kind === "ReLU" && ["negative_slope", "threshold"].find((key) => config[key])) ||
    (kind === "Normalization" && config.invert && "invert") ||
    (kind === "LayerNormalization" && config.rms_scaling && "rms_scaling") ||
    [config.activation, config.recurrent_activation].find((name) => name === "hard_sigmoid");
  if (odd) throw new Error(`TensorFlow.js lacks the ${odd} of layer "${config.name}"`);
}

/** The tensors among a call's arguments. */
function sourcesIn(value: Json): Source[] {
  if (isFields(value) && value.class_name === "__keras_tensor__")
    return [(value.config as Fields).keras_history as Source];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(sourcesIn) : [];
}

/** Rewrites how a functional model's layers are connected. */
function upgradeConnections(model: Fields): void {
  const layers = model.layers as Fields[];
  const calls = layers.map((layer) =>
    (layer.inbound_nodes as Fields[]).map(({ args, kwargs }) => {
      const isConstant = (args as Json[]).flat().some((argument) => sourcesIn(argument).length === 0);
      if (isConstant || sourcesIn(kwargs).length > 0)
        throw new Error(`layer "${layer.name}" takes a constant or a named input`);
      return { sources: sourcesIn(args), training: (kwargs as Fields).training };
    }),
  );
  const [inputs, outputs] = [model.input_layers, model.output_layers].map(
    (ends) => (typeof (ends as Json[])[0] === "string" ? [ends] : Object.values(ends as Fields)) as Source[],
  );
  // Keras 2 counts a nested model's own graph as its first call. Keras 3 does so in some of its formats.
  const all = [...calls.flat().flatMap(({ sources }) => sources), ...outputs];
  for (const { name, config } of layers) {
    const own = (config as Fields).layers ? all.filter(([layer]) => layer === name) : [];
    if (own.some(([, call]) => call === 0)) for (const source of own) source[1]++;
  }
  layers.forEach((layer, index) => {
    layer.inbound_nodes = calls[index].map(({ sources, training }) =>
      sources.map((source) => [...source, (training ? { training } : {}) as Fields]),
    );
  });
  Object.assign(model, { input_layers: inputs, output_layers: outputs });
}

/** A Keras 3 configuration, or any part of one, as Keras 2 would have written it. */
export function asKeras2(value: Json): Json {
  if (Array.isArray(value)) return value.map(asKeras2);
  if (!isFields(value)) return value;
  const fields = Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key === "batch_shape" ? "batch_input_shape" : key, asKeras2(item)]),
  );
  const { class_name: kind, config } = fields;
  if (!isFields(config)) return fields;
  if (String(kind).endsWith("DTypePolicy")) return "float32";
  if (kind === "L1" || kind === "L2") return { class_name: "L1L2", config: { l1: 0, l2: 0, ...config } };
  requireSameMeaning(kind, config);
  if (kind === "LeakyReLU") config.alpha = config.negative_slope;
  if (config.activation === "silu") config.activation = "swish";
  if (config.input_layers) upgradeConnections(config);
  return fields;
}

/** Keras 3 names a weight by its whole path, such as sequential/lstm/lstm_cell/kernel for lstm/kernel. */
export function loadKeras3Weights(model: LayersModel, given: NamedTensorMap): void {
  const paths = Object.keys(given).map((name) => ({ name, path: `/${name.replace(/\/\w+_cell(?=\/)/, "")}` }));
  for (const weight of model.weights) {
    const found = paths.filter(({ path }) => path.endsWith(`/${weight.originalName}`));
    if (found.length !== 1) throw new Error(`it has ${found.length} weights named ${weight.originalName}`);
    weight.write(given[found[0].name]);
  }
}
