import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  AttributeProto_AttributeType,
  type AttributeProtoSchema,
  type NodeProtoSchema,
  TensorProto_DataType,
  type TensorProtoSchema,
} from "onnx-buf";

/** The domain of the operators for trees. */
export const ML_DOMAIN = "ai.onnx.ml";

/** A number is a whole one, and floats come in a Float32Array. */
type Attribute = number | number[] | string[] | Float32Array;

function attributeOf(name: string, value: Attribute): MessageInitShape<typeof AttributeProtoSchema> {
  const { INT, INTS, FLOATS, STRINGS } = AttributeProto_AttributeType;
  if (typeof value === "number") return { name, type: INT, i: BigInt(value) };
  if (value instanceof Float32Array) return { name, type: FLOATS, floats: [...value] };
  if (typeof value[0] === "number") return { name, type: INTS, ints: value.map(BigInt) };
  return { name, type: STRINGS, strings: value.map((text) => new TextEncoder().encode(String(text))) };
}

/** Collects the nodes and constants of an ONNX graph. Each method gives the name of the tensor that it adds. */
export class GraphBuilder {
  readonly nodes: MessageInitShape<typeof NodeProtoSchema>[] = [];
  readonly constants: MessageInitShape<typeof TensorProtoSchema>[] = [];

  /** Numbers among the inputs are constants. */
  apply(
    opType: string,
    inputs: (string | number)[],
    attributes: Record<string, Attribute> = {},
    name?: string,
  ): string {
    const output = name ?? `${opType}_${this.nodes.length}`;
    this.nodes.push({
      opType,
      domain: opType.startsWith("TreeEnsemble") ? ML_DOMAIN : "",
      input: inputs.map((input) => (typeof input === "number" ? this.floats([input], []) : input)),
      output: [output],
      attribute: Object.entries(attributes).map(([key, value]) => attributeOf(key, value)),
    });
    return output;
  }

  floats(values: number[], shape: number[] = [values.length]): string {
    return this.#constant({ dataType: TensorProto_DataType.FLOAT, floatData: values, dims: shape.map(BigInt) });
  }

  integers(values: number[]): string {
    const dims = [BigInt(values.length)];
    return this.#constant({ dataType: TensorProto_DataType.INT64, int64Data: values.map(BigInt), dims });
  }

  #constant(tensor: { dataType: number; dims: bigint[]; floatData?: number[]; int64Data?: bigint[] }): string {
    const name = `constant_${this.constants.length}`;
    this.constants.push({ ...tensor, name });
    return name;
  }
}
