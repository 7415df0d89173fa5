// A network, with the encoding of its inputs, in ONNX's standard operators.
import { MemoryLayout } from "../../runtime/kernels.ts";
import type { Input } from "../network/inputs.ts";
import type { NetworkModel } from "../network/learner.ts";
import { planNetwork } from "../network/plan.ts";
import type { GraphBuilder } from "./graph.ts";

/** The bounds that network/kernels/encode.ts puts on a scaled value and on an input. */
const [LARGEST_SCALED, LARGEST_INPUT] = [1e18, 12];

function addEncoding(graph: GraphBuilder, features: string, inputs: Input[]): string {
  const row = (key: keyof Input): string => graph.floats(inputs.map((input) => input[key]));
  const clip = (tensor: string, bound: number): string => graph.apply("Clip", [tensor, -bound, bound]);
  const values = graph.apply("Gather", [features, graph.integers(inputs.map(({ feature }) => feature))], { axis: 1 });
  const scaled = graph.apply("Div", [graph.apply("Sub", [values, row("centre")]), row("width")]);
  const tamed = graph.apply("Asinh", [clip(scaled, LARGEST_SCALED)]);
  const encoded = graph.apply("Add", [graph.apply("Mul", [tamed, row("gain")]), row("offset")]);
  const isMissing = graph.apply("Or", [
    graph.apply("IsNaN", [values]),
    graph.apply("Equal", [values, row("placeholder")]),
  ]);
  return graph.apply("Where", [isMissing, row("missing"), clip(encoded, LARGEST_INPUT)]);
}

/** x (1 + x / √(1 + x²)) / 2, as in network/kernels/activation.ts. */
function addActivation(graph: GraphBuilder, x: string): string {
  const root = graph.apply("Sqrt", [graph.apply("Add", [graph.apply("Mul", [x, x]), 1])]);
  const half = graph.apply("Mul", [x, 0.5]);
  return graph.apply("Mul", [half, graph.apply("Add", [graph.apply("Div", [x, root]), 1])]);
}

/** The network's logit, as a column. */
export function addNetwork(graph: GraphBuilder, features: string, network: NetworkModel): string {
  const { layers, output } = planNetwork(new MemoryLayout(), network);
  /** Leaves out the kernel's padding. The plan's places are in bytes. */
  const matrix = (start: number, rows: number, columns: number, stride: number): string => {
    const weightAt = (at: number): number =>
      network.parameters[start / 4 + Math.floor(at / columns) * stride + (at % columns)];
    return graph.floats(
      Array.from({ length: rows * columns }, (_, at) => weightAt(at)),
      [rows, columns],
    );
  };
  let values = addEncoding(graph, features, network.inputs);
  for (const { inputs, units, columns, weights, biases } of layers) {
    const sums = graph.apply("Gemm", [values, matrix(weights, inputs, units, columns), matrix(biases, 1, units, 0)]);
    values = addActivation(graph, sums);
  }
  const { units, columns } = layers[layers.length - 1];
  return graph.apply("Gemm", [values, matrix(output, units, 1, 1), matrix(output + 4 * columns, 1, 1, 0)]);
}
