import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { cardReference } from "../../scripts/reference.ts";
import { CARD_KINDS } from "../../src/cards/kinds.ts";
import { parseCell } from "../../src/notebook/syntax.ts";
import { validate } from "../../src/notebook/validation.ts";
import { LIMITS } from "../../src/runtime/limits.ts";
import { root } from "../support/notebook.ts";

const read = (file) => fs.readFileSync(path.join(root, file), "utf8");

test("the card reference follows the schemas, and describes every key", async () => {
  await expect(cardReference()).toMatchFileSnapshot(path.join(root, "docs/reference/cards.md"));
  expect(
    cardReference()
      .split("\n")
      .filter((line) => line.endsWith("|  |")),
  ).toEqual([]);
});

test.each(CARD_KINDS)("the example of $kind is valid", (kind) => {
  const { [kind.kind]: _name, ...settings } = parseCell(kind.example, 0)[0].value;
  expect(validate(kind, settings).faults).toEqual([]);
});

test("the page of input sizes states each one", () => {
  for (const limit of Object.values(LIMITS))
    expect(read("docs/reference/input-sizes.md")).toContain(`| ${limit.toLocaleString("en-US")} |`);
});

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

test("links between pages lead to files and to their headings", () => {
  const broken = globSync(["*.md", "docs/**/*.md", "examples/**/*.{md,mll}"], { cwd: root }).flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      const isGood = fs.existsSync(path.join(root, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return isGood ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
