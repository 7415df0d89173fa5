import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { numbersColumn, offsetsOf, textColumn } from "../../src/events/build-columns.ts";
import { compile, compileNumber } from "../../src/events/expressions/compile.ts";
import { Evaluator } from "../../src/events/expressions/evaluate.ts";
import { columnFormula } from "../../src/events/expressions/formula.ts";
import { FUNCTIONS } from "../../src/events/expressions/objects/calls.ts";
import { compileScalar } from "../../src/events/expressions/scalar.ts";
import { InputError } from "../../src/runtime/errors.ts";
import { plain } from "../support/tables.ts";

const GAP = Number.NaN;
const numbers = (...values) => numbersColumn(Float64Array.from(values));
const lists = (...rows) => ({
  kind: "lists",
  offsets: offsetsOf(rows.map((row) => row.length)),
  items: numbers(...rows.flat()),
});

/** Three events, with three jets, one and none. */
const columns = new Map(
  Object.entries({
    x: numbers(1, 2, GAP),
    "pt [GeV]": numbers(4, 5, 6),
    "weights.1001": numbers(7, 8, 9),
    single: numbersColumn(Float32Array.of(2.4, -2.4, 2.5)),
    event: { kind: "integers", values: BigInt64Array.of(2n ** 53n, 2n ** 53n + 1n, 5n) },
    process: textColumn(["ttbar", "Z jets", null]),
    "Jet.pt": lists([20, 50, 40], [35], []),
    "Jet.eta": lists([0, 1, -1], [2], []),
    "Jet.phi": lists([0, 3, -3], [1], []),
    "Muon.pt": lists([30], [], [10, 5]),
    "Muon.jet": lists([2], [], [-1, 0]),
  }),
);

const scope = {
  find(name) {
    const column = columns.get(name);
    return (
      column && columnFormula(name, { of: column.kind === "text" ? "text" : "number", list: column.kind === "lists" })
    );
  },
  names: () => [...columns.keys()],
  unknown: (name) => new InputError(`no column ${name}`),
};
const valuesOf = (text) => plain(new Evaluator({ rows: 3, columns }).column(compile(text, scope)));
const valueOfScalar = (text) => compileScalar(text, [])([]);

test.each([
  ["-2**2", -4],
  ["2**3**2", 512],
  ["2**-1", 0.5],
  ["2 * -3**2", -18],
  ["(-2)**2", 4],
  ["1 - 2 - 3", -4],
  ["-7 % 3", 2],
  ["7 % -3", -2],
  ["-7 // 2", -4],
  ["1 // 0.1", 9],
  ["not 1 > 2", 1],
  ["not 0 and 0", 0],
  ["1 or 0 and 0", 1],
  ["1 and not not 2", 1],
  ["not(1) or not(0)", 1],
  ["!0 && (0 || 1)", 1],
  ["3 > 2 > 1", 1],
  ["(3 > 2) > 1", 0],
  ["(2 > 1) & ~(1 > 2)", 1],
  ["(6 & 1 << 2) == 4", 1],
  ["2**40 + 1 | 2", 2 ** 40 + 3],
  ["bit(2**40 + 2, 40) + 2 * bit(2**40 + 2, 0) + 4 * bit(-2, 5)", 5],
  ["13 in [11, 13, 15]", 1],
  ["13 not in [11, 13]", 0],
  ["round(2.5) + round(3.5) + round(-0.5)", 6],
  ["np.cos(pi) + True + 1e1 + .5", 10.5],
  ["where(0, 1, 2) + clip(9, 0, 3) + max(1, 4)", 9],
])("%s is %d, as in Python", (text, value) => expect(valueOfScalar(text)).toBe(value));

test.each([
  ["`pt [GeV]` + weights.1001", [11, 13, 15]],
  ["Jet.pt[0]", [20, 35, GAP]],
  ["Jet[-1].pt", [40, 35, GAP]],
  ["Jet.pt[1:]", [[50, 40], [], []]],
  ["Jet.pt[:-1]", [[20, 50], [], []]],
  ["sort(Jet.pt)[::-1][:2]", [[50, 40], [35], []]],
  ["Jet.eta[argsort(-Jet.pt)]", [[1, -1, 0], [2], []]],
  ["Jet.eta[argmax(Jet.pt)]", [1, 2, GAP]],
  ["sum(Jet.pt[Jet.pt > 30 and abs(Jet.eta) < 2])", [90, 0, 0]],
  ["count(Jet.pt)", [3, 1, 0]],
  ["count(Jet.pt > 30)", [2, 1, 0]],
  ["min(Jet.pt)", [20, 35, GAP]],
  ["mean(Muon.pt)", [30, GAP, 7.5]],
  ["prod(Muon.pt)", [30, 1, 50]],
  ["any(Jet.pt > 45)", [1, 0, 0]],
  ["all(Jet.pt > 30)", [0, 1, 1]],
  ["Jet.pt * x", [[20, 50, 40], [70], []]],
  ["take(Jet.pt, Muon.jet)", [[40], [], [GAP, GAP]]],
  ["concat(Muon.pt, Jet.pt[0])", [[30, 20], [35], [10, 5, GAP]]],
  ["min_dr(Jet.eta, 0 * Jet.phi, Muon.jet, 0 * Muon.pt)", [[2, 1, 3], [Number.POSITIVE_INFINITY], []]],
  ['process == "ttbar"', [1, 0, GAP]],
  ["process != 'ttbar' and contains(process, 'jet')", [0, 1, GAP]],
  ["abs(single) <= 2.4", [1, 1, 0]],
  ["event == 9007199254740993", [0, 1, 0]],
  ["bit(event, 0)", [0, 1, 1]],
  ["bit(x, 1)", [0, 1, GAP]],
  ["Jet.pt[bit(Jet.pt, 2)]", [[20], [], []]],
  ["event % 2", [0, 1, 1]],
  ["event + 1", [2n ** 53n + 1n, 2n ** 53n + 2n, 6n]],
  ["event - 9007199254740992", [0, 1, 5 - 2 ** 53]],
])("%s", (text, values) => expect(valuesOf(text)).toEqual(values));

test.each([
  ["x > 1", [0, 1, GAP]],
  ["x != 1", [0, 1, GAP]],
  ["not x > 1", [1, 0, GAP]],
  ["x > 1 or True", [1, 1, 1]],
  ["x > 1 and False", [0, 0, 0]],
  ["x**0", [1, 1, GAP]],
  ["max(x, 0)", [1, 2, GAP]],
  ["where(x > 1, 5, 6)", [6, 5, GAP]],
  ["sum([x, 1])", [2, 3, GAP]],
  ["sum(Jet.pt[Jet.pt > Muon.pt[0]])", [90, GAP, 0]],
  ["count(Jet.pt > Muon.pt[0])", [2, GAP, 0]],
  ["fill_missing(Jet.pt[0], -1)", [20, 35, -1]],
  ["is_missing(process)", [0, 0, 1]],
])("a missing value never becomes zero: %s", (text, values) => expect(valuesOf(text)).toEqual(values));

test("a missing value fails a cut and its opposite", () => {
  const passing = (text) => [...new Evaluator({ rows: 3, columns }).where(compile(text, scope)).chosen];
  expect([passing("Jet.pt[0] > 30"), passing("not Jet.pt[0] > 30")]).toEqual([[1], [0]]);
});

describe("kinematics", () => {
  test.each([
    ["mass(45, 0, 0, 45, 0, pi)", 90],
    ["mass(3, 0, 0, 4, 3, 0, pi, 4)", 10],
    ["mass(10, 1, 0, 10, -1, 0)", 20 * Math.sinh(1)],
    ["pt(3, 1, 0, 4, 2, pi / 2)", 5],
    ["rapidity(3, 1.5, 0, 4, 1.5, 0)", 1.5],
    ["mt(40, 0, 40, pi)", 80],
    ["dphi(3, -3)", 6 - 2 * Math.PI],
    ["dr(0, 3, 1, -3)", Math.hypot(1, 2 * Math.PI - 6)],
  ])("%s", (text, value) => expect(valueOfScalar(text)).toBeCloseTo(value, 10));

  test("the mass of a list is that of its objects, and missing for none", () => {
    const pair = valuesOf("mass(Jet.pt[0], Jet.eta[0], Jet.phi[0], Jet.pt[1], Jet.eta[1], Jet.phi[1])");
    const list = valuesOf("mass(Jet.pt[:2], Jet.eta[:2], Jet.phi[:2])");
    expect(list[0]).toBeCloseTo(Math.sqrt(2 * 20 * 50 * (Math.cosh(1) - Math.cos(3))), 10);
    expect([pair[0], pair[1], list[2]]).toEqual([expect.closeTo(list[0], 10), GAP, GAP]);
  });

  test("a mass is the same after a boost along the beam and a turn around it", () => {
    const pair = compileScalar("mass(a, b + y, c + t, 5, d, y, t, 2)", ["a", "b", "c", "d", "y", "t"]);
    const massless = compileScalar("mass(a, b + y, c + t, d, y, t)", ["a", "b", "c", "d", "y", "t"]);
    const [momentum, angle] = [
      fc.double({ min: 1, max: 1000, noNaN: true }),
      fc.double({ min: -3, max: 3, noNaN: true }),
    ];
    const property = fc.property(momentum, angle, angle, momentum, angle, angle, (a, b, c, d, boost, turn) => {
      expect(massless([a, b, c, d, boost, turn])).toBeCloseTo(massless([a, b, c, d, 0, 0]), 8);
      expect(pair([a, b, c, d, 0, turn])).toBeCloseTo(pair([a, b, c, d, 0, 0]), 6);
    });
    fc.assert(property, { seed: 1 });
  });
});

test.each([
  ["x^2", /x\*\*2/],
  ["x = 1", /==/],
  ["x > 1 ? 1 : 0", /where/],
  ["x > 1 & x < 3", /ambiguous/],
  ["sum(Jet.pt, axis=1)", /axis/],
  ["x 2", /operator is missing/],
  ["x >", /Cannot read/],
  ["x and not", /value is missing/],
  ["x:]", /value is missing/],
  ["", /value is missing/],
  ["sqr(x)", /Did you mean "sqrt"/],
  ["constructor(x)", /no function/],
  ["__proto__", /no column/],
  ["dphi(x)", /dphi\(phi1, phi2\)/],
  ["x[0]", /Only a list/],
  ["sum(x)", /needs a list/],
  ["Jet.pt > 30", /any\(…\)/],
  ["Jet.pt[Muon.jet][0]", /take\(x, positions\)/],
  ["process + 1", /needs numbers/],
  ["process == 1", /compared with text/],
  ["process", /gives text/],
  [`${"(".repeat(300)}x${")".repeat(300)}`, /limit of 200/],
  [`${"-(".repeat(100_000)}x`, /limit of 200/],
])("refuses %.30s", (text, message) => expect(() => compileNumber(text, scope)).toThrow(message));

test("lists of different lengths are refused, with the expression", () =>
  expect(() => valuesOf("Jet.pt + Muon.pt")).toThrow(/In "Jet\.pt \+ Muon\.pt", lists of 3 and 1 items/));

test("nested chains of comparisons take no more work than their length", () =>
  expect(valuesOf(`${"0 <= (".repeat(40)}x${") <= 5".repeat(40)}`)).toEqual([1, 1, GAP]));

test("any expression gives a value for each event, or a refusal", () => {
  const atoms = fc.constantFrom(
    ...[...columns.keys()].map((name) => `\`${name}\``),
    "0",
    "-1",
    "1.5",
    "nan",
    "inf",
    "'a'",
    "9".repeat(19),
  );
  const operators = fc.constantFrom(..."+ - * / // % ** < == != and or & | << >> in".split(" "));
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3 },
      atoms,
      fc.tuple(tie("expression"), operators, tie("expression")).map((parts) => `(${parts.join(" ")})`),
      fc
        .tuple(tie("expression"), tie("expression"), fc.constantFrom("", ":"))
        .map(([a, b, colon]) => `${a}[${b}${colon}]`),
      fc
        .constantFrom(...FUNCTIONS)
        .chain(({ name, signature }) =>
          fc.tuple(...signature.split(",").map(() => tie("expression"))).map((args) => `${name}(${args})`),
        ),
    ),
  }));
  const scraps = fc.array(fc.oneof(atoms, operators, fc.constantFrom(..."()[]:,.!~`'? ", "not ", "sum(")), {
    maxLength: 12,
  });
  const property = fc.property(
    fc.oneof(
      expression,
      scraps.map((pieces) => pieces.join("")),
      fc.string(),
    ),
    (text) => {
      try {
        return valuesOf(text).length === 3;
      } catch (error) {
        if (error instanceof InputError) return true;
        throw error;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
