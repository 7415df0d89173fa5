import { describe, expect, it } from "vitest";
import { latestOnly } from "../../src/extension/latest.ts";
import { Board } from "../../src/extension/notebooks/board.ts";
import { comparedRows, overlaidPlots } from "../../webview/comparison.ts";

const span = { cell: 0, start: 0, end: 1 };
const outcome = { name: "a", key: "k", result: { warnings: [] }, report: { headline: "AUC 0.9" }, provenance: {} };
const card = (state) => ({ name: "a", kind: "classifier", span, ...state });

function boardWith(...statuses) {
  const board = new Board();
  for (const status of statuses) board.setStatus({ cards: [], problems: [], ...status });
  return board;
}

describe("what a card shows", () => {
  it("keeps its result, as outdated, while it is half typed", () => {
    const fresh = { cards: [card({ state: "fresh", outcome })] };
    const [view] = boardWith(fresh, { cards: [card({ state: "invalid", reason: "Typo" })] }).viewsOfCell(0, []);
    expect(view).toMatchObject({ state: "invalid", note: "Typo", result: { report: outcome.report } });
    const unreadable = boardWith(fresh, { problems: [{ span, message: "Not YAML" }] });
    expect(unreadable.viewsOfCell(0, [view])).toMatchObject([{ name: "a", state: "invalid", note: "Not YAML" }]);
    expect(boardWith(fresh, {}).viewsOfCell(0, [view])).toEqual([]);
  });

  it("is not called fresh if it was edited while it ran", () => {
    const board = boardWith({ cards: [card({ state: "new" })] });
    board.apply({ type: "finished", name: "a", outcome }, false);
    expect(board.view(board.status.cards[0]).state).toBe("new");
    board.apply({ type: "finished", name: "a", outcome }, true);
    expect(board.view(board.status.cards[0])).toMatchObject({ state: "fresh", note: "AUC 0.9" });
  });

  it("stops failing once the missing file is there", () => {
    const problems = [{ span, card: "a", message: "No file" }];
    const board = boardWith({ cards: [card({ state: "invalid" })], problems });
    board.setFailures(problems);
    expect(board.view(board.status.cards[0])).toMatchObject({ state: "failed", note: "No file" });
    board.setStatus({ cards: [card({ state: "new" })], problems: [] });
    expect([board.view(board.status.cards[0]).state, board.problems]).toEqual(["new", []]);
  });

  it("estimates the time left from the pace of the stage", () => {
    const board = boardWith({ cards: [card({ state: "new" })] });
    board.apply({ type: "progress", name: "a", progress: { stage: "Reading", fraction: 0.9 } }, true, 0);
    board.apply({ type: "progress", name: "a", progress: { stage: "Scanning", fraction: 0.25 } }, true, 50_000);
    board.apply({ type: "progress", name: "a", progress: { stage: "Scanning", fraction: 0.5 } }, true, 60_000);
    expect(board.view(board.status.cards[0], 60_000).note).toBe("Scanning: 50%, about 20 s left");
  });
});

it("collapses calls that arrive during work into one, with the last argument", async () => {
  const done = [];
  const work = latestOnly(async (value) => {
    done.push(value);
    if (value === 1) for (const later of [2, 3, 4]) void work(later);
  });
  await work(1);
  await new Promise(setImmediate);
  expect(done).toEqual([1, 4]);
});

it("compares two results' numbers and curves", () => {
  const report = (value) => ({
    quantities: [{ label: "Limit", value }],
    plots: [
      {
        id: "z",
        x: { title: "μ" },
        y: { title: "Z" },
        layers: [{ mark: "line", x: [1], y: [value] }, { mark: "band" }],
      },
    ],
  });
  expect(comparedRows([report(0.5), report(0.25)])).toEqual([["Limit", "0.5", "0.25", "0.5"]]);
  expect(overlaidPlots([report(0.5), report(0.25)])[0].layers).toMatchObject([
    { label: "A: Z", y: [0.5] },
    { label: "B: Z", y: [0.25] },
  ]);
});
