// What `mll run` says of a notebook, and whether the editor draws the same.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { until } from "../support/until.cjs";
import { drawnHeights } from "./workbench.js";

export const CLI = path.resolve(import.meta.dirname, "../../dist/node/cli.js");
const CARD = /(?<=^(?:---|```mll)\n+)(?:sample|classifier|likelihood|limit|significance|scan): (\w+)$/gm;

/** Runs a copy of the notebook, which shares its data and none of its stored results. */
function runCopy(file, names) {
  const copy = file.replace(/\.mll$/, ".truth.mll");
  const figures = fs.mkdtempSync(`${copy}.figures-`);
  fs.copyFileSync(file, copy);
  return new Promise((resolve) =>
    execFile(
      process.execPath,
      [CLI, "run", copy, ...names, "--full", "--figures", figures, "--format", "csv"],
      (error, stdout, stderr) => {
        const tables = fs.readdirSync(figures).map((name) => [name, fs.readFileSync(path.join(figures, name), "utf8")]);
        fs.rmSync(figures, { recursive: true });
        const problems = [...stderr.matchAll(/truth\.mll:\d+: (.*)/g)].map(([, message]) => message);
        resolve({ failed: error !== null, stdout, stderr, problems, tables: new Map(tables) });
      },
    ),
  );
}

/** In a webview: what each card that matches is drawn with. The notebook's page keeps old outputs out of sight. */
const readCards = (selector) =>
  [...document.querySelectorAll(selector)]
    .filter((card) => card.checkVisibility({ visibilityProperty: true }) && card.getBoundingClientRect().bottom > 0)
    .map((card) => ({
      name: card.dataset.card,
      label: card.querySelector(".mll-state").textContent,
      note: card.querySelector(".mll-note").textContent,
      values: [...card.querySelectorAll(".mll-quantities .mll-value")].map(({ textContent }) => textContent),
      plot: [...card.querySelectorAll("mll-plot:has(svg):not(.mll-sliders *)")].find((plot) => plot.checkVisibility())
        ?.dataset.plot,
    }));

async function drawnCards(editor, selector) {
  const found = await Promise.all(
    editor.page.frames().map(async (frame) => {
      const cards = await frame.evaluate(readCards, selector).catch(() => []);
      // The page of a notebook that was closed lives on, hidden.
      const box = cards.length > 0 && (await (await frame.parentFrame().frameElement()).boundingBox());
      const isShown = box && box.x >= 0 && box.width > 0;
      return isShown ? cards.map((card) => ({ ...card, frame, selector })) : [];
    }),
  );
  return found.flat();
}

async function checkNumbers({ name, note, values, plot, frame, selector }, { stdout, tables }) {
  const report = stdout.split(/\n\n(?=\w+ \w+: )/).find((text) => text.split(/:? /)[1] === name) ?? "";
  for (const text of [note, ...values])
    assert.ok(report.includes(text), `${selector} shows "${text}", and mll run:\n${report}`);
  if (!plot) return;
  const numbers = tables
    .get(`${name}-${plot}.csv`)
    .split(/[,\r\n]/)
    .map(Number);
  const figure = frame
    .locator(`${selector}[data-card="${name}"] mll-plot[data-plot="${plot}"]:not(.mll-sliders *):visible`)
    .first();
  for (const y of await drawnHeights(figure)) {
    // A logarithmic axis draws zero just off its end.
    const isTrue =
      numbers.some((number) => Math.abs(number - y) <= 1e-9 * Math.abs(y)) || (numbers.includes(0) && y < 1e-3);
    assert.ok(isTrue, `${selector} draws ${name} through ${y}, and mll run does not`);
  }
}

/**
 * Saves the notebook, and waits until the cells, the side panel and any plot panel agree with each other and with
 * `mll run` on all that they call up to date. `afterRunAll`, they must also show all its results, or all its problems.
 */
export async function agrees(editor, name, { afterRunAll = false } = {}) {
  const file = path.join(editor.folder, name);
  await editor.inHost(({ workspace }) => workspace.saveAll());
  const written = [...new Set([...fs.readFileSync(file, "utf8").matchAll(CARD)].map(([, card]) => card))];
  const runs = new Map();
  const run = (names) => runs.get(String(names)) ?? runs.set(String(names), runCopy(file, names)).get(String(names));
  const check = async () => {
    const whole = await run([]);
    // VS Code draws only the outputs that are in view, so these tests need a tall window.
    await editor.inHost(({ window, NotebookRange }) =>
      window.visibleNotebookEditors[0].revealRange(new NotebookRange(0, 1)),
    );
    const places = ["li[data-card]", ".output .mll-card", ".mll-side-panel .mll-card", ".mll-plot-panel"];
    const [listed, cells, selected, panels] = await Promise.all(places.map((place) => drawnCards(editor, place)));
    const labelOf = (cards, card) => cards.filter(({ name }) => name === card).map(({ label }) => label);
    const fresh = [...listed, ...cells, ...selected, ...panels].filter(({ label }) => label === "Up to date");

    if (!whole.failed)
      assert.deepEqual(
        listed.map(({ name }) => name),
        written,
      );
    for (const { name, label } of listed) {
      assert.ok(!["Running", "Checking"].includes(label), `${name} is still ${label}`);
      const inCell = labelOf(cells, name);
      if (inCell.length > 0 || !["Not run", "Problem"].includes(label))
        assert.deepEqual([name, inCell], [name, [label]]);
    }
    for (const { name, label } of [...cells, ...selected, ...panels]) {
      assert.deepEqual([name, label], [name, labelOf(listed, name)[0] ?? "Problem"]);
    }
    for (const { name, label, plot } of panels) {
      if (label !== "Problem")
        assert.equal(
          plot !== undefined,
          labelOf(cells, name).length > 0 && cells.find((card) => card.name === name).values.length > 0,
        );
    }

    const names = [...new Set(fresh.map(({ name }) => name))];
    const truth = whole.failed && names.length > 0 ? await run(names) : whole;
    assert.ok(names.length === 0 || !truth.failed, `${names} are up to date, and mll run says: ${truth.stderr}`);
    for (const card of fresh) await checkNumbers(card, truth);

    if (afterRunAll && !whole.failed) assert.deepEqual(names, written);
    for (const problem of afterRunAll ? whole.problems : []) {
      assert.ok(
        cells.some(({ note }) => note.includes(problem)),
        `No cell says: ${problem}`,
      );
    }
    return { listed, cells, panels };
  };
  return until("the editor to agree with mll run.", check);
}
