import { createHash } from "node:crypto";

/** JSON would write all of NaN and ±Infinity as null. */
const keepNonFinite = (_key: string, value: unknown): unknown =>
  typeof value === "number" && !Number.isFinite(value) ? `#${value}` : value;

/** A content key for plain data. The order of an object's keys counts, as the order of `define` does. */
export const keyOf = (...parts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(parts, keepNonFinite)).digest("hex").slice(0, 32);
