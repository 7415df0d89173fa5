import fc from "fast-check";
import { expect, test } from "vitest";
import { Session } from "../../src/notebook/session.ts";
import { parseCell } from "../../src/notebook/syntax.ts";
import { makeSource } from "../support/notebook.ts";

const read = (yaml) => parseCell(`k: n\nv: ${yaml}`, 0)[0];

test.each([
  ["[pt1, dphi(phi1, phi2)]", ["pt1", "dphi(phi1, phi2)"]],
  ["[Jet_pt[0], sum(Jet_pt[Jet_pt > 30]), a[0][1]]", ["Jet_pt[0]", "sum(Jet_pt[Jet_pt > 30])", "a[0][1]"]],
  ["[mass(a, b, # first\n   c, d), e]".replace(" # first", ""), ["mass(a, b, c, d)", "e"]],
  ["{m: max(a, b), n: 2}", { m: "max(a, b)", n: 2 }],
  ["!tight", "!tight"],
  ["! (a > 1) && b != 2", "! (a > 1) && b != 2"],
  ['[process == "tt, jets", x]', ['process == "tt, jets"', "x"]],
  ["`pt (GeV), lead` > 1", "`pt (GeV), lead` > 1"],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a notebook's parameter
  ["[z_${mass}_a.root, *.csv]", ["z_${mass}_a.root", "*.csv"]],
  [
    "[[1, 2], [3, 4]] # a comment (with, [brackets",
    [
      [1, 2],
      [3, 4],
    ],
  ],
  [`["a[a", 'b(', "c)", "d\`", "e\`"]`, ["a[a", "b(", "c)", "d`", "e`"]],
  ["[no, 1e6, 010, 'a(', 1]", ["no", 1e6, 10, "a(", 1]],
])("%s is read as meant", (yaml, value) => expect(read(yaml).value.v).toEqual(value));

test.each(['"tt" == process', "|eta| < 2.5", "a > 1 ? b : c"])("%s gets a message that says to quote it", (yaml) => {
  expect(read(yaml).problems[0].message).toMatch(/single quotes/);
});

test("aliases work, and a bomb or a loop of them is refused", () => {
  expect(parseCell("k: n\na: &x [1]\nb: *x", 0)[0].value.b).toEqual([1]);
  const levels = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`);
  for (const text of [`k: n\na0: &a0 [1]\n${levels.join("\n")}`, "k: n\na: &a [*a]"]) {
    expect(parseCell(text, 0)[0].problems[0].message).toMatch(/aliases/);
  }
});

test("a key that a schema would drop is refused", () => {
  expect(read("{__proto__: 1}").problems[0].message).toMatch(/cannot be a name/);
});

test("very deep nesting is refused", () => {
  expect(read("[".repeat(50_000) + "]".repeat(50_000)).problems).toHaveLength(1);
});

test("any text gives problems within the cell, and never a fault of MLL's own", async () => {
  const pieces = [
    "sample",
    "limit",
    "scan",
    "parameters",
    "likelihood",
    "of",
    "from",
    "over",
    "counts",
    "a",
    "constructor",
    "__proto__",
    "$a",
    "1",
  ];
  const marks = [
    ": ",
    ": ",
    "\n",
    "\n",
    "\n  ",
    "\n---\n",
    "[",
    "]",
    "{",
    "}",
    ", ",
    "(",
    ")",
    "- ",
    "&x ",
    "*x",
    "'",
    "!",
    "#",
    "? ",
  ];
  const { path } = makeSource("");
  const check = async (parts) => {
    const text = parts.flat().join("");
    const { problems } = await new Session().status({ path, frontMatter: "", cells: [text] });
    for (const { span, message } of problems) {
      expect(message).not.toMatch(/unexpectedly/);
      expect(span.start).toBeLessThanOrEqual(text.length);
    }
  };
  const parts = fc.array(fc.tuple(fc.constantFrom(...pieces, ""), fc.constantFrom(...marks)), { maxLength: 12 });
  await fc.assert(fc.asyncProperty(parts, check), { seed: 3, numRuns: 2000 });
});
