import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

interface ArrayType<Values> {
  new (buffer: SharedArrayBuffer): Values;
  readonly BYTES_PER_ELEMENT: number;
}

/** V8 does not count shared arrays when it decides to collect garbage, so each thread counts its own. */
const BYTES_BETWEEN_COLLECTIONS = 2 ** 27;
let bytesMade = 0;

/** The flag is put back, since new threads ignore the engine's bytecode while any flag is set. */
export function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("globalThis.gc?.()");
  setFlagsFromString("--no-expose-gc");
  bytesMade = 0;
}

/** A zeroed typed array that reaches other threads without a copy. */
export function sharedArray<Values>(type: ArrayType<Values>, length: number): Values {
  if (bytesMade > BYTES_BETWEEN_COLLECTIONS) collectGarbage();
  bytesMade += length * type.BYTES_PER_ELEMENT;
  return new type(new SharedArrayBuffer(length * type.BYTES_PER_ELEMENT));
}
