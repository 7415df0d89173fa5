import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { cardReference } from "../../scripts/reference.ts";
import { CARD_KINDS } from "../../src/cards/kinds.ts";
import { parseCell } from "../../src/notebook/syntax.ts";
import { validate } from "../../src/notebook/validation.ts";
import { LIMITS } from "../../src/runtime/limits.ts";
import { root } from "../support/notebook.ts";

const read = (file) => fs.readFileSync(path.join(root, file), "utf8");

test("the card reference follows the schemas, and describes every key", async () => {
  await expect(cardReference()).toMatchFileSnapshot(path.join(root, "docs/cards.md"));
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

test("the page of limits states each one", () => {
  for (const limit of Object.values(LIMITS))
    expect(read("docs/limits.md")).toContain(`| ${limit.toLocaleString("en-US")} |`);
});

test("links between pages lead to files", () => {
  const pages = ["README.md", ...fs.readdirSync(path.join(root, "docs")).map((name) => `docs/${name}`)];
  const targets = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]+)[^)]*\)/g)].map(([, link]) =>
      path.join(root, path.dirname(page), link),
    ),
  );
  expect(targets.filter((target) => !fs.existsSync(target))).toEqual([]);
});
