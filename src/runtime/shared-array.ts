interface ArrayType<Values> {
  new (buffer: SharedArrayBuffer): Values;
  readonly BYTES_PER_ELEMENT: number;
}

/** A zeroed typed array that reaches other threads without a copy. */
export const sharedArray = <Values>(type: ArrayType<Values>, length: number): Values =>
  new type(new SharedArrayBuffer(length * type.BYTES_PER_ELEMENT));
