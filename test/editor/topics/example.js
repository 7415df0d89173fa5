// The main example runs from the packaged extension, with the data that are packed in it.
import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { useWindow } from "../harness.js";
import { drawn } from "../workbench.js";

describe("the slepton search", () => {
  const editor = useWindow("example");

  it("is the first example, and runs to its contours", async () => {
    await editor.command("MLL: Show Results");
    // The panel takes the focus as it loads, which would close the list of examples.
    await editor.sidePanel();
    await editor.command("MLL: Open an Example");
    await editor.prompt("Open an Example");
    await editor.row("search.mll").waitFor();
    assert.match(await editor.row("").innerText(), /search\.mll/);
    await editor.row("search.mll").click();
    await editor.runAll("plane");
    for (const name of ["cuts", "model", "learned", "binned"]) await editor.select(name);
    const plane = await editor.select("plane");
    await drawn(plane);
    assert.match(
      await plane.innerText(),
      /excludes \d+ points with learned and \d+ points with binned \(of 20 points\)/,
    );
    await editor.problemCount(0);
  });
});
