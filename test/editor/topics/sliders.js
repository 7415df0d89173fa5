import assert from "node:assert/strict";
import { afterEach, describe, it } from "mocha";
import { until } from "../../support/until.cjs";
import { COUNTING, LIMIT_OF_COUNTS, notebookOf, SCARCE_SIMULATION } from "../fixtures.cjs";
import { useWindow } from "../harness.js";

const FEW_EVENTS = "likelihood: search\ncounts: {signal: [1, 3], background: [4, 2], background_error: [1, 0.5]}";

describe("the sliders", () => {
  const editor = useWindow("sliders", {
    "toys.mll": notebookOf(FEW_EVENTS, "limit: mu\nlikelihood: search\nmethod: toys\ntoys: 4000"),
    "table.mll": notebookOf(
      `parameters: {events: 10}\n---\n${COUNTING}`,
      LIMIT_OF_COUNTS,
      "scan: all\nof: mu\npoints: points.csv",
    ),
    "scarce.mll": SCARCE_SIMULATION,
    "points.csv": "events\n10\n20\n",
  });
  afterEach(() => editor.closeAll());

  /** Runs a notebook, and doubles a slider of its limit. */
  async function double(notebook, slider) {
    await editor.openNotebook(notebook);
    await editor.runAll("mu");
    const card = await editor.select("mu");
    // Every state of the numbers is noted, as the first may be gone before a test could look.
    await card.locator(".mll-explored").evaluate((list) => {
      list.drawn = [];
      new MutationObserver(() => list.drawn.push(list.querySelector("dd")?.textContent)).observe(list, {
        childList: true,
      });
    });
    for (let step = 0; step < 3; step++) await card.getByRole("slider", { name: slider }).press("ArrowRight");
    await card.locator("output", { hasText: "× 2" }).waitFor();
    return card;
  }

  it("show their error, refine to what a run gives, and are written once on a double click", async () => {
    const card = await double("toys.mll", "Signal yield");
    await card.getByText("Refined").waitFor();
    const drawn = await card.locator(".mll-explored").evaluate((list) => list.drawn);
    assert.match(drawn[0], /^≈ [\d.]+ ± [\d.]+$/);
    const refined = drawn.at(-1);
    assert.match(refined, /^[\d.]+ ± [\d.]+$/);

    await card.getByText("Write to Notebook").dblclick();
    const shown = () => card.locator(".mll-value").first().innerText();
    await until("the run to give the refined numbers", async () => (await shown()) === refined);
    await editor.select("search");
    await editor.line(/signal:\s\[2,\s6\],\sbackground:\s\[4,\s2\]/).waitFor();
  });

  it("say what the simulation supports beside a refined projection, as the run then does", async () => {
    const card = await double("scarce.mll", "Signal yield");
    await card.getByText("Refined").waitFor();
    const headline = await card.locator(".mll-headline").innerText();
    assert.match(headline, /this simulation supports μ < [\d.]+$/);
    await card.getByText("Write to Notebook").click();
    await card.locator(".mll-heading").getByText(headline).waitFor();
  });

  it("write nothing where a scan's table holds the signal", async () => {
    const card = await double("table.mll", "Luminosity");
    await card.getByText("Write to Notebook").click();
    await editor.notification("takes $events from points.csv").waitFor();
    await editor.select("search");
    await editor.line(/background:\s\[50\]/).waitFor();
    assert.equal(await editor.page.locator(".tab.dirty").count(), 0);
  });
});
