import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import {
  DamagedNotebook,
  decodeNotebook,
  parseNotebook,
  serializeNotebook,
  sourceOf,
} from "../../src/notebook/text.ts";

const shapeOf = (text) => parseNotebook(text).cells.map(({ kind, text }) => [kind, text]);
const codeOf = (text) => shapeOf(text).flatMap(([kind, code]) => (kind === "code" ? [code] : []));
const LINES = [
  "```mll",
  "```",
  "````mll",
  "````",
  "~~~mll",
  "~~~",
  "  ```mll",
  "```js",
  "---",
  "",
  " ",
  "a: 1",
  "   b",
  "<!--",
  "-->",
  "é",
];
const file = fc
  .tuple(
    fc.constantFrom("", "\uFEFF"),
    fc.array(fc.tuple(fc.constantFrom(...LINES), fc.constantFrom("\n", "\n", "\r\n", "\r")), { maxLength: 14 }),
    fc.constantFrom("", "x", " ", "```"),
  )
  .map(([head, lines, end]) => head + lines.flat().join("") + end);

describe("parseNotebook", () => {
  test("finds front matter, prose and cells, with the lines that they start on", () => {
    const { cells } = parseNotebook("---\nseed: 2\n---\n# Title\n\n```mll\na: 1\n```\n\n```js\nx\n```\n");
    expect(cells.map(({ kind, text, line }) => [kind, text, line])).toEqual([
      ["frontMatter", "seed: 2", 2],
      ["prose", "# Title", 4],
      ["code", "a: 1", 7],
      ["prose", "```js\nx\n```", 10],
    ]);
  });

  test.each([
    ["Windows line endings", "```mll\r\na: 1\r\nb: 2\r\n```\r\n"],
    ["a byte-order mark", "\uFEFF```mll\na: 1\nb: 2\n```"],
    ["capitals and spaces", "``` MLL \na: 1\nb: 2\n```  \n"],
    ["tildes", "~~~mll\na: 1\nb: 2\n~~~\n"],
    ["an indented fence", "  ```mll\n  a: 1\n  b: 2\n  ```\n"],
    ["a rule above it", "---\n```mll\na: 1\nb: 2\n```\n---\n"],
  ])("reads a cell with %s", (_name, text) => expect(codeOf(text)).toEqual(["a: 1\nb: 2"]));

  test("a cell within another fence or a comment is prose", () => {
    expect(codeOf("````md\n```mll\na\n```\n````\n<!--\n```mll\nb\n```\n-->\n")).toEqual([]);
  });

  test.each([
    ["cut short", Buffer.from("# T\n```mll\na: 1\n"), /line 2 is never closed/],
    ["in Latin-1", Buffer.from("é", "latin1"), /UTF-8/],
    ["zeroed", Buffer.alloc(20), /binary/],
  ])("refuses a file that is %s", (_name, bytes, message) => expect(() => decodeNotebook(bytes)).toThrow(message));
});

describe("serializeNotebook", () => {
  test("gives back every byte of any file that opens", () => {
    const roundTrip = (text) => {
      try {
        expect(serializeNotebook(JSON.parse(JSON.stringify(parseNotebook(text))))).toBe(text);
      } catch (error) {
        if (!(error instanceof DamagedNotebook)) throw error;
      }
    };
    fc.assert(fc.property(file, roundTrip), { seed: 1, numRuns: 5000 });
  });

  test("an edit changes only its own lines", () => {
    const notebook = parseNotebook("# T\r\n\r\n\r\n~~~mll\r\na: 1\r\n~~~");
    notebook.cells[1].text = "a: 2\nb: 3";
    expect(serializeNotebook(notebook)).toBe("# T\r\n\r\n\r\n~~~mll\r\na: 2\r\nb: 3\r\n~~~");
  });

  test("whatever is typed in cells, the file opens again with each code cell whole", () => {
    const textOf = (lines) => fc.array(fc.constantFrom(...lines), { maxLength: 4 }).map((chosen) => chosen.join("\n"));
    const cell = fc.oneof(
      fc.record({ kind: fc.constant("code"), text: textOf(LINES) }),
      fc.record({ kind: fc.constant("prose"), text: textOf(LINES.filter((line) => !line.includes("mll"))) }),
    );
    const survives = (cells) => {
      const typed = cells.filter(({ kind }) => kind === "code").map(({ text }) => text);
      expect(codeOf(serializeNotebook({ cells }))).toEqual(typed);
    };
    fc.assert(fc.property(fc.array(cell, { maxLength: 5 }), survives), { seed: 2, numRuns: 5000 });
  });

  test.each(["\n", "\r\n"])("however cells are moved, the seed stays and no two paragraphs join", (newline) => {
    const text = "---\nseed: 7\n---\nFirst\n```mll\na: 1\n```\nSecond\n\n```mll\nb: 2\n```\nThird".replaceAll(
      "\n",
      newline,
    );
    const { cells, layout } = parseNotebook(text);
    const all = [...cells, { kind: "prose", text: "New" }, { kind: "code", text: "c: 3" }];
    const survives = (moved) => {
      const reopened = parseNotebook(serializeNotebook({ cells: moved, layout })).cells;
      expect(sourceOf("", reopened)).toEqual(sourceOf("", moved));
      expect(sourceOf("", moved).frontMatter).toBe("seed: 7");
      const paragraphs = (list) => list.flatMap(({ kind, text }) => (kind === "prose" ? text.split("\n\n") : []));
      expect(paragraphs(reopened)).toEqual(paragraphs(moved));
    };
    fc.assert(fc.property(fc.shuffledSubarray(all, { minLength: all.length }), survives), { seed: 3, numRuns: 500 });
  });

  test.each(["---\nseed: 7\n---", "title: a\n---\nseed: 7", "description: |\n  ```\n  x\n  ```\nseed: 7"])(
    "front matter typed as %j keeps its seed",
    (text) => {
      const cells = [{ kind: "frontMatter", text }];
      const [typed, saved] = [cells, parseNotebook(serializeNotebook({ cells })).cells].map((each) =>
        parse(sourceOf("", each).frontMatter),
      );
      expect([typed.seed, saved]).toEqual([7, typed]);
    },
  );

  test("prose that holds broken cells, or starts with a rule, still opens as it was meant", () => {
    const cells = [
      { kind: "prose", text: "---\nnotes\n---\n```mll\n```mll\n```" },
      { kind: "code", text: "a: 1" },
    ];
    const reopened = shapeOf(serializeNotebook({ cells }));
    expect([reopened[0][0], reopened.at(-1)]).toEqual(["prose", ["code", "a: 1"]]);
  });
});
