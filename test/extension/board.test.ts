import { describe, expect, it } from "vitest";
import { latestOnly } from "../../src/extension/latest.ts";
import { Board } from "../../src/extension/notebooks/board.ts";
import { follow, followOn } from "../../src/extension/notebooks/followed-card.ts";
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

  it("stops showing a problem once the missing file is there", () => {
    const problems = [{ span, card: "a", message: "No file" }];
    const board = boardWith({ cards: [card({ state: "invalid" })], problems });
    expect(board.viewsOfCell(0, [])).toEqual([]);
    board.setbacks.block(["a"], problems);
    expect(board.viewsOfCell(0, [])).toMatchObject([{ state: "invalid", note: "No file" }]);
    board.setStatus({ cards: [card({ state: "new" })], problems: [] });
    expect([board.viewsOfCell(0, []), board.problems]).toEqual([[], []]);
  });

  it("fails, and blocks the others, for as long as the card and its data stay the same", () => {
    const at = (start) => ({ cell: 0, start, end: start + 1 });
    const cards = (key, start) => [
      card({ state: "new", key, span: at(start) }),
      card({ name: "b", state: "new", key: "b" }),
    ];
    const problems = [{ span: at(5), card: "a", message: "NaN." }];
    const board = boardWith({ cards: cards("old", 0) });
    board.setbacks.fail("a", problems, board.status.cards);
    board.setbacks.block(["a", "b"], problems);
    board.setStatus({ cards: cards("old", 10), problems: [] });
    expect(board.problems).toMatchObject([{ span: at(15) }]);
    expect(board.viewsOfCell(0, [])).toMatchObject([
      { state: "failed", note: "NaN." },
      { state: "blocked", note: '"a" has a problem. NaN.' },
    ]);
    board.setStatus({ cards: cards("mended", 10), problems: [] });
    expect([board.viewsOfCell(0, []), board.problems]).toEqual([[], []]);
  });

  it("is not called up to date while its status is in doubt", () => {
    const board = boardWith({ cards: [card({ state: "fresh", outcome })] });
    board.doubt = "Reading";
    expect(board.viewsOfCell(0, [])).toMatchObject([{ state: "checking", result: { report: outcome.report } }]);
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

it("follows a card through renaming, letter by letter too, and never takes another card for it", () => {
  const limits = (...names) => names.map((name) => ({ name, kind: "limit" }));
  const nameAfter = (...steps) => steps.reduce(followOn, follow(limits("mu")[0], limits("mu", "other"))).name;
  expect(nameAfter(limits("m", "other"), limits("other"), limits("x", "other"))).toBe("x");
  expect(nameAfter(limits("other"))).toBe("mu");
  expect(nameAfter(limits("mu", "other", "copy"), limits("other", "copy"))).toBe("mu");
});

describe("two pinned results", () => {
  const report = (value, y = { title: "Z" }) => ({
    quantities: [{ label: "Limit", value }],
    plots: [
      {
        id: "z",
        x: { title: "μ" },
        y,
        layers: [
          { mark: "band" },
          { mark: "rule", axis: "y", at: 1 },
          ...["Observed", "Other", "Third"].map((label) => ({ mark: "line", y: [value], label, tone: "ink" })),
          { mark: "line", y: [value], label: "Expected", tone: "ink", dash: "dashed" },
          { mark: "points", y: [value], tone: "signal" },
        ],
      },
    ],
  });

  it("have their numbers compared", () => {
    expect(comparedRows([report(0.5), report(0.25)])).toEqual([["Limit", "0.5", "0.25", "0.5"]]);
  });

  it("keep every curve and point in its own line style, and share no colour", () => {
    const [{ layers }] = overlaidPlots([report(0.5), report(0.25)]);
    const own = (mark, tone) => [
      ...["Observed", "Other", "Third"].map((label) => ["line", `${mark}: ${label}`, undefined, tone]),
      ["line", `${mark}: Expected`, "dashed", tone],
      ["points", undefined, undefined, tone + 1],
    ];
    expect(layers.map(({ mark, label, dash, tone }) => [mark, label, dash, tone])).toEqual([
      ["rule", undefined, undefined, "muted"],
      ...own("A", 0),
      ...own("B", 2),
    ]);
  });

  it("are not drawn on one axis if their units differ", () => {
    expect(overlaidPlots([report(1, { title: "σ [fb]" }), report(1, { title: "σ [pb]" })])).toEqual([]);
  });
});
