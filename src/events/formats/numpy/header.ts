import {
  arrayType,
  type ElementType,
  numberType,
  paddedTextType,
  type RecordField,
  recordType,
  unsupportedType,
} from "../arrays/value-types.ts";
import { ByteCursor } from "../cursor.ts";
import { Damage } from "../damage.ts";
import { isNumberType } from "../stored-numbers.ts";

/** What precedes the data of a .npy file (numpy.lib.format). */
export interface NpyHeader {
  dataStart: number;
  shape: number[];
  type: ElementType;
  fortranOrder: boolean;
  /** Whether the data are a pickle of Python objects. */
  pickled: boolean;
}

/** Enough to hold the magic string, the version and the header's length. */
const PREFIX_BYTES = 12;
const LONGEST_HEADER_BYTES = 2 ** 22;
const DEEPEST_RECORD = 50;
export const PICKLE_REMEDY = "pickles can run code, so save it with a numeric or string dtype";

const JSON_OF: Record<string, string> = { "(": "[", ")": "]", True: "true", False: "false" };
const NUMBER_KINDS: Record<string, string> = { i: "int", u: "uint", f: "float" };

/** The header is a Python literal, which differs from JSON only in its spelling. */
function parseLiteral(literal: string): unknown {
  const json = literal.replace(
    /'((?:[^'\\]|\\.)*)'|"(?:[^"\\]|\\.)*"|,\s*(?=[)\]}])|(?<=\d)L|[()]|True|False/g,
    (token, quoted) => {
      if (quoted !== undefined) return JSON.stringify(quoted.replace(/\\(['\\])/g, "$1"));
      return token.startsWith('"') ? token : (JSON_OF[token] ?? "");
    },
  );
  try {
    return JSON.parse(json);
  } catch {
    throw new Damage("it is not the dictionary that numpy writes");
  }
}

function checkedShape(shape: unknown): number[] {
  if (Array.isArray(shape) && shape.every((length) => Number.isSafeInteger(length) && length >= 0)) return shape;
  throw new Damage(`${JSON.stringify(shape)} is not a shape`);
}

function unicodeText(bytes: Buffer, little: boolean): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 4) {
    const point = little ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at);
    if (point > 0x10ffff) throw new Damage("a string is not Unicode");
    text += String.fromCodePoint(point);
  }
  return text;
}

/** A type such as "<f8": byte order, kind and size. */
function scalarType(code: string): ElementType {
  const match = /^([<>|=])([a-zA-Z])(\d*)(\[\w+\])?$/.exec(code);
  if (!match) throw new Damage(`"${code}" is not a type`);
  const [order, kind, size] = [match[1] === ">" ? "big" : "little", match[2], Number(match[3])] as const;
  const name = kind === "b" && size === 1 ? "bool" : `${NUMBER_KINDS[kind]}${8 * size}`;
  if (isNumberType(name)) return numberType(name, order);
  if (kind === "S" && size > 0) return paddedTextType(size);
  if (kind === "U" && size > 0) return paddedTextType(4 * size, (bytes) => unicodeText(bytes, order === "little"));
  return kind === "O" ? unsupportedType(0, "Python objects", PICKLE_REMEDY) : unsupportedType(size, `the type ${code}`);
}

/** A record is a list of (name, type) or (name, type, shape). A name may be (title, name), and padding has none. */
function typeOf(description: unknown, depth: number): ElementType {
  if (typeof description === "string") return scalarType(description);
  if (!Array.isArray(description) || !description.every(Array.isArray) || depth > DEEPEST_RECORD) {
    throw new Damage("it describes no valid type");
  }
  const fields: RecordField[] = [];
  let offset = 0;
  for (const [label, inner, shape = []] of description) {
    const type = arrayType(typeOf(inner, depth + 1), checkedShape(shape));
    const name = String(Array.isArray(label) ? label[1] : label);
    if (name !== "") fields.push({ name, offset, type });
    offset += type.width;
  }
  return recordType(offset, fields);
}

export async function readNpyHeader(read: (start: number, length: number) => Promise<Buffer>): Promise<NpyHeader> {
  const prefix = new ByteCursor(await read(0, PREFIX_BYTES), "little");
  if (prefix.take(6).toString("latin1") !== "\x93NUMPY") throw new Damage("it does not start as a .npy file does");
  const version = prefix.take(2)[0];
  const length = version === 1 ? prefix.uint16() : prefix.uint32();
  if (length > LONGEST_HEADER_BYTES) throw new Damage(`it claims a length of ${length} bytes`);
  const literal = (await read(prefix.at, length)).toString(version < 3 ? "latin1" : "utf8");
  const { descr, shape, fortran_order: fortranOrder } = Object(parseLiteral(literal));
  if (typeof fortranOrder !== "boolean") throw new Damage("it does not give the order of the data");
  const type = typeOf(descr, 0);
  const pickled = type.columns.some(({ info }) => info.unsupported?.endsWith(PICKLE_REMEDY));
  return { dataStart: prefix.at + length, shape: checkedShape(shape), type, fortranOrder, pickled };
}
