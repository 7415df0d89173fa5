import { ByteCursor } from "../cursor.ts";
import { Damage, Unsupported } from "../damage.ts";

/** What stands for a class, a function or the result of calling one. */
class Inert {
  /** The module and name, or the function and its arguments. */
  readonly origin: unknown[];
  /** What the pickle would set on the object. */
  state: unknown;

  constructor(origin: unknown[]) {
    this.origin = origin;
  }
}

const unescaped = (text: string): string =>
  text.replace(/\\u([\da-f]{4})|\\U(000[\da-f]{5})/g, (_, short, long) =>
    String.fromCodePoint(Number.parseInt(short ?? long, 16)),
  );

/**
 * Picks the strings, numbers and lists out of a pickle, whose opcodes Python's pickletools describes. Nothing that
 * the pickle names is looked up or called. pandas stores its text and its column names in this way.
 */
class PickleReader {
  readonly #cursor: ByteCursor;
  readonly #stack: unknown[] = [];
  readonly #marks: number[] = [];
  readonly #memo = new Map<number, unknown>();

  /** The opcodes that push a value, after taking what they need from the stack. */
  readonly #values: Record<string, () => unknown> = {
    N: () => null,
    "\x88": () => true,
    "\x89": () => false,
    I: () => Number(this.#line()),
    L: () => Number.parseInt(this.#line(), 10),
    K: () => this.#cursor.uint8(),
    M: () => this.#cursor.uint16(),
    J: () => this.#cursor.int32(),
    G: () => this.#cursor.take(8).readDoubleBE(),
    V: () => unescaped(this.#line()),
    S: () => this.#line().slice(1, -1),
    X: () => this.#cursor.text(this.#cursor.uint32()),
    "\x8c": () => this.#cursor.text(this.#cursor.uint8()),
    U: () => this.#cursor.text(this.#cursor.uint8()),
    C: () => this.#cursor.take(this.#cursor.uint8()),
    "]": () => [],
    ")": () => [],
    l: () => this.#sinceMark(),
    t: () => this.#sinceMark(),
    "\x85": () => this.#stack.splice(-1),
    "\x86": () => this.#stack.splice(-2),
    "\x87": () => this.#stack.splice(-3),
    g: () => this.#memo.get(Number(this.#line())),
    h: () => this.#memo.get(this.#cursor.uint8()),
    j: () => this.#memo.get(this.#cursor.uint32()),
    c: () => new Inert([this.#line(), this.#line()]),
    "\x93": () => new Inert(this.#stack.splice(-2)),
    R: () => new Inert(this.#stack.splice(-2)),
  };

  readonly #actions: Record<string, () => unknown> = {
    "\x80": () => this.#cursor.skip(1),
    "\x95": () => this.#cursor.skip(8),
    "(": () => this.#marks.push(this.#stack.length),
    p: () => this.#remember(Number(this.#line())),
    q: () => this.#remember(this.#cursor.uint8()),
    r: () => this.#remember(this.#cursor.uint32()),
    "\x94": () => this.#remember(this.#memo.size),
    a: () => this.#append(this.#stack.splice(-1)),
    e: () => this.#append(this.#sinceMark()),
    b: () => this.#build(this.#stack.pop()),
  };

  constructor(bytes: Buffer) {
    this.#cursor = new ByteCursor(bytes, "little");
  }

  read(): unknown {
    for (;;) {
      const opcode = String.fromCharCode(this.#cursor.uint8());
      if (opcode === ".") return this.#stack.pop();
      if (opcode in this.#values) this.#stack.push(this.#values[opcode]());
      else if (opcode in this.#actions) this.#actions[opcode]();
      else throw notText();
    }
  }

  #line(): string {
    const cursor = this.#cursor;
    return cursor
      .take(cursor.bytes.indexOf(10, cursor.at) + 1 - cursor.at)
      .toString("latin1")
      .slice(0, -1);
  }

  #sinceMark(): unknown[] {
    return this.#stack.splice(this.#marks.pop() ?? 0);
  }

  #remember(key: number): void {
    this.#memo.set(key, this.#stack.at(-1));
  }

  #append(items: unknown[]): void {
    const list = this.#stack.at(-1);
    if (!Array.isArray(list)) throw new Damage("a pickle adds to something that is not a list");
    for (const item of items) list.push(item);
  }

  #build(state: unknown): void {
    const object = this.#stack.at(-1);
    if (object instanceof Inert) object.state = state;
  }
}

const notText = (): Unsupported =>
  new Unsupported("it holds Python objects other than text, and pickles are never run. Convert it with astype().");

/** A pickled list of column names. */
export function pickledNames(bytes: Buffer): string[] {
  const names = new PickleReader(bytes).read();
  if (Array.isArray(names) && names.every((name) => typeof name !== "object")) return names.map(String);
  throw notText();
}

/** pandas.NA is pickled by its name. */
const isMissing = (item: unknown): boolean =>
  item === null || Number.isNaN(item) || (item instanceof Inert && item.origin[1] === "NA");

/** The items of a pickled numpy array of text, in C order. They come last in its state. */
export function pickledTexts(bytes: Buffer): (string | null)[] {
  const array = new PickleReader(bytes).read();
  const items = array instanceof Inert && Array.isArray(array.state) ? array.state.at(-1) : undefined;
  if (!Array.isArray(items)) throw notText();
  return items.map((item) => {
    if (typeof item === "string") return item;
    if (isMissing(item)) return null;
    throw notText();
  });
}
