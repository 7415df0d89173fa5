// What MLL notes in the ONNX files that it writes, for the people who use them and for reading them again.
import type { ModelProto } from "onnx-buf";
import * as z from "zod";
import type { TrainingRecord } from "../classifier/training-record.ts";

export interface OnnxMetadata {
  /** The expression of each column of the input. */
  features?: string[];
  /** For a classifier that was trained across a grid, the parameters' values that the file is fixed at. */
  parameters?: Record<string, number>;
  trainedOn?: TrainingRecord;
}

const recordSchema = z.object({ below: z.number(), pairs: z.number(), hashes: z.array(z.number()) });

export function metadataEntries({ features, parameters, trainedOn }: OnnxMetadata): { key: string; value: string }[] {
  const record = trainedOn && { below: trainedOn.below, pairs: trainedOn.pairs, hashes: [...trainedOn.hashes] };
  return Object.entries({ features, parameters, trained_on: record }).flatMap(([key, value]) =>
    value ? [{ key: `mll.${key}`, value: JSON.stringify(value) }] : [],
  );
}

export function readMetadata({ metadataProps }: ModelProto): OnnxMetadata {
  const read = <Value>(name: string, schema: z.ZodType<Value>): Value | undefined => {
    try {
      return schema.parse(JSON.parse(metadataProps.find(({ key }) => key === `mll.${name}`)?.value ?? ""));
    } catch {
      return undefined;
    }
  };
  const record = read("trained_on", recordSchema);
  return {
    features: read("features", z.array(z.string())),
    // The file holds no event out. With ids that no event has, every recorded event counts as a copy.
    trainedOn: record && {
      ...record,
      hashes: Uint32Array.from(record.hashes),
      ids: new Uint32Array(record.hashes.length),
    },
  };
}
