import assert from "node:assert/strict";
import fs from "node:fs";
import { afterEach, describe, it } from "mocha";
import { until } from "../../support/until.cjs";
import { notebookOf } from "../fixtures.cjs";
import { useWindow } from "../harness.js";

const table = (names, shift) => [
  names,
  ...Array.from({ length: 400 }, (_, row) => [Math.sin(row) + shift, Math.cos(row), Math.sin(3 * row), row % 7].join()),
];
const SAMPLES = ["sample: zp\nfile: zp.csv\nyield: 50", "sample: dy\nfile: dy.csv\nyield: 500"];
const FILES = {
  "zp.csv": table("mll,phi1,phi2,only_zp", 1).join("\n"),
  "dy.csv": table("mll,phi1,phi2,only_dy", 0).join("\n"),
  "trees.root": fs.readFileSync(new URL("../../extension/fixtures/two-trees.root", import.meta.url)),
  "typing.mll": notebookOf("sample: typed\nfile: zp.csv\nyield: 1"),
  "unfinished.mll": notebookOf(
    "classifier: c\nsignal: zp\nbackground: dy\nmethod:\nfeatures: []",
    "sample: tmva\nfile: trees.root\ntree: ",
    ...SAMPLES,
  ),
  "mistakes.mll": notebookOf(
    "parameters: {mass: 1}\n---\nsample: tmva\nfile: trees.root\ntree: Tree",
    "sample: zp\nfile: zp.csv\n yield: 5\ncut: mll > $mass and abs(phi11) < 1\nwieght: phi2",
    "scan: all\nof: tmva\nover: {mas: [1, 2]}",
  ),
  "rename.mll": notebookOf(
    "sample: zp\nfile: zp.csv\ndefine: {gap: phi1 - phi2}\nyield: 5",
    "histogram: h\nof: gap\nsignal: zp",
    "style: paper\nlabels: {zp: Heavy boson, gap: Azimuthal gap}",
  ),
  "samples.mll": notebookOf(SAMPLES.join("\n---\n")),
  "three.mll": notebookOf([...SAMPLES.toReversed(), "sample: other\nfile: zp.csv\nyield: 5"].join("\n---\n")),
};

describe("writing cards", () => {
  const editor = useWindow("writing", FILES, { width: 1500, height: 1300 });
  const type = (text) => editor.page.keyboard.type(text);
  const press = (key) => editor.page.keyboard.press(key);
  const suggestions = () => editor.page.locator(".suggest-widget.visible .monaco-list-row .label-name");
  const suggested = (label) => suggestions().getByText(label, { exact: true }).first().waitFor();
  afterEach(() => editor.closeAll());

  /** Waits until a cell draws these lines, one after another. */
  const shows = (text) =>
    until(`a cell that shows ${JSON.stringify(text)}`, async () => {
      const cells = await editor.page.locator(".notebookOverlay .view-lines").evaluateAll((all) =>
        all.map(({ children }) =>
          [...children]
            .sort((a, b) => a.offsetTop - b.offsetTop)
            .map((line) => line.textContent.replaceAll("\u00a0", " "))
            .join("\n"),
        ),
      );
      return cells.some((cell) => cell.includes(text));
    });

  /** The characters under each red squiggle, from the top of the notebook down. */
  const underlined = () =>
    editor.page.locator(".notebookOverlay .squiggly-error").evaluateAll((squiggles) =>
      squiggles
        .map((squiggle) => [squiggle.getBoundingClientRect(), squiggle.closest(".monaco-editor")])
        .sort(([a], [b]) => a.top - b.top || a.left - b.left)
        .map(([box, cell]) => {
          const walker = document.createTreeWalker(cell.querySelector(".view-lines"), NodeFilter.SHOW_TEXT);
          let text = "";
          for (let node = walker.nextNode(); node; node = walker.nextNode()) {
            for (const [index, character] of [...node.data].entries()) {
              const range = document.createRange();
              range.setStart(node, index);
              range.setEnd(node, index + 1);
              const { x, y, width, height } = range.getBoundingClientRect();
              const [middle, centre] = [y + height / 2, x + width / 2];
              if (centre > box.left && centre < box.right && middle > box.top && middle < box.bottom) text += character;
            }
          }
          return text.replaceAll("\u00a0", " ");
        }),
    );

  it("starts a new line on Enter whatever is suggested, and completes on Tab or once a row is chosen", async () => {
    await editor.openNotebook("typing.mll");
    await editor.selectText(/yield: 1()/);
    await type("\ncut: abs(phi1 - phi2) < pi");
    await suggested("phi1");
    await type("\nweight: mll");
    await suggested("mll");
    await type("\ndef");
    await suggested("define");
    await press("Tab");
    await type("{a: onl");
    await suggested("only_zp");
    await press("ArrowDown");
    await press("Enter");
    await shows("cut: abs(phi1 - phi2) < pi\nweight: mll\ndefine: {a: only_zp}");
  });

  it("completes the shared columns in an unfinished card, and the names of trees", async () => {
    await editor.openNotebook("unfinished.mll");
    await editor.selectText(/features: \[()/);
    await press("Control+Space");
    await suggested("mll");
    assert.deepEqual((await suggestions().allInnerTexts()).slice(0, 4), ["mll", "phi1", "phi2", "pi"]);
    await press("Enter");
    await shows("features: [mll]");
    await editor.selectText(/tree: ()/);
    await press("Control+Space");
    await suggested("TreeS");
    assert.deepEqual(await suggestions().allInnerTexts(), ["TreeB", "TreeS"]);
  });

  it("underlines every mistake on its own word at once, and mends each by its quick fix", async () => {
    await editor.openNotebook("mistakes.mll");
    const fixes = [
      ["Tree", /tree: T()/, 'Change to "TreeB"'],
      [" yield", / y()ield/, 'Line up "yield"'],
      ["phi11", /phi1()1/, 'Change to "phi1"'],
      ["wieght", /wi()eght/, 'Change to "weight"'],
      ["mas", /over: \{m()as/, 'Change to "mass"'],
    ];
    for (const [index, [, place, title]] of fixes.entries()) {
      const left = String(fixes.slice(index).map(([word]) => word));
      await until(`squiggles under ${left}`, async () => String(await underlined()) === left);
      // VS Code closes the menu of fixes whenever the problems are published again.
      await until(`the fix ${title}`, async () => {
        await editor.selectText(place);
        await press("Control+.");
        await editor.page
          .locator(".action-widget .monaco-list-row.focused", { hasText: title })
          .waitFor({ timeout: 4000 });
        return true;
      });
      await press("Enter");
    }
    await shows("yield: 5\ncut: mll > $mass and abs(phi1) < 1\nweight: phi2");
    await editor.problemCount(0);
  });

  it("keeps a figure's labels when F2 renames a card and a defined column", async () => {
    await editor.openNotebook("rename.mll");
    for (const [place, name, result] of [
      [/signal: z()p/, "heavy", "signal: heavy"],
      [/of: g()ap/, "opening", "define: {opening: phi1 - phi2}"],
    ]) {
      await editor.selectText(place);
      await press("F2");
      const box = editor.page.locator(".rename-box input:focus");
      await box.fill(name);
      await press("Enter");
      await shows(result);
    }
    await editor.runAll("h");
    const figure = (await editor.select("h")).locator(".mll-canvas svg");
    for (const label of ["Heavy boson", "Azimuthal gap"]) await figure.getByText(label).first().waitFor();
  });

  it("computes a limit from the notebook's own samples and columns, with no systematic", async () => {
    await editor.openNotebook("samples.mll");
    await editor.command("MLL: Compute a Limit");
    await (await editor.select("mu95")).getByText("Expected limit on μ, CLs").first().waitFor();
    const cells = await editor.inHost(({ window }) =>
      window.visibleNotebookEditors[0].notebook.getCells().map(({ document }) => document.getText()),
    );
    assert.equal(cells.at(-2), "likelihood: search\nclassifier: score");
    await editor.select("score");
    await shows("signal: zp\nbackground: dy\nfeatures: [mll, phi1, phi2]");
  });

  it("adds a card after asking which samples are meant, and puts the cursor in a blank", async () => {
    await editor.openNotebook("three.mll");
    await editor.command("MLL: Add a Card");
    await editor.pick("Add a Card", "histogram");
    await editor.pick("Which sample is the signal?", "zp");
    await editor.pick("Which samples are the background?", "other");
    await editor.accept("Which samples are the background?");
    await shows("histogram: distribution\nof: mll\nsignal: zp\nbackground: dy");
    await editor.problemCount(0);
    await editor.command("MLL: Add a Card");
    await editor.pick("Add a Card", "sample");
    await suggested("dy.csv");
    await type("dy");
    await press("Tab");
    await shows("sample: events\nfile: dy.csv");
  });
});
