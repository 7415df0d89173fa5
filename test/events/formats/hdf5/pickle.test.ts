import fc from "fast-check";
import { expect, test } from "vitest";
import { Damage, Unsupported } from "../../../../src/events/formats/damage.ts";
import { pickledNames, pickledTexts } from "../../../../src/events/formats/hdf5/pickle.ts";

const bytesOf = (text) => Buffer.from(text, "latin1");

test("names are read as Python 2 and Python 3 pickle them", () => {
  expect(pickledNames(bytesOf("(lp0\nVpt\np1\naV\\u03b7\np2\naI3\na."))).toEqual(["pt", "η", "3"]);
  expect(pickledNames(bytesOf("(lp1\nS'pt'\np2\nag2\na."))).toEqual(["pt", "pt"]);
});

test("a pickle that calls a function is refused", () => {
  expect(() => pickledNames(bytesOf("(lcbuiltins\nprint\n(Vhello\ntRa."))).toThrow(/never run/);
});

test("any run of opcodes is read or refused", () => {
  const opcode = fc.constantFrom(..."NILKVSXUC])(lt\x85\x86ghc\x93Rpq\x94aeb.\n\x01");
  const isHandled = (opcodes) =>
    [pickledNames, pickledTexts].every((read) => {
      try {
        return Array.isArray(read(bytesOf(opcodes.join(""))));
      } catch (error) {
        return error instanceof Damage || error instanceof Unsupported;
      }
    });
  fc.assert(fc.property(fc.array(opcode, { maxLength: 30 }), isHandled), { seed: 1, numRuns: 2000 });
});
