// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a notebook's parameters
import { expect, test } from "vitest";
import { parameterLookUp, substitute } from "../../src/notebook/parameters.ts";
import { runCards } from "../support/notebook.ts";

const lookUp = parameterLookUp({ m: 6000, neg: -2, any: "a or b", tag: "up", list: ["x", "$m"], name: "z_$m" });

test.each([
  ["$m", 6000],
  ["z_$m.parquet", "z_6000.parquet"],
  ["${m}_a", "6000_a"],
  ["$list", ["x", 6000]],
  ["$name.csv", "z_6000.csv"],
  ["$$5", "$5"],
])("%s is filled in", (text, value) => expect(substitute(text, lookUp)).toEqual({ value, faults: [] }));

test.each([
  ["$neg**2", "(-2)**2"],
  ["$any and c", "(a or b) and c"],
  ["pt_$tag > $m", "pt_up > 6000"],
  ['kind == "$any"', 'kind == "a or b"'],
])("in an expression, %s keeps its meaning", (text, value) =>
  expect(substitute(text, lookUp, () => true).value).toBe(value),
);

test("faults name the parameter and the remedy", () => {
  const messageFor = (text, look = lookUp) => substitute(text, look).faults[0].error.message;
  expect(messageFor("$m_a")).toContain("${m}");
  expect(messageFor("$tog")).toContain('"tag"');
  expect(messageFor("$constructor")).toContain("no parameter");
  expect(messageFor("$a", parameterLookUp({ a: "$b", b: "x$a" }))).toContain("defined by itself");
  const doubling = Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`p${i + 1}`, `$p${i} $p${i}`]));
  expect(messageFor("$p60", parameterLookUp({ p0: "x", ...doubling }))).toContain("past the limit");
});

test("an override of the luminosity scales every kind of normalisation alike", async () => {
  const cards = `
    parameters: {luminosity: 10 /fb, a: -2}
    ---
    sample: counted
    generate: {events: 10, gaussian: {mean: 0, dim: 1}}
    yield: 7
    define: {square: $a**2}
    ---
    sample: crossed
    generate: {events: 10, gaussian: {mean: 0, dim: 1}}
    cross_section: 3 fb`;
  const { counted, crossed } = await runCards(cards, { overrides: { luminosity: "0.02 /ab" } });
  expect(counted.yield).toBeCloseTo(14, 9);
  expect(crossed.yield).toBeCloseTo(60, 9);
  expect(counted.columns.square.max).toBe(4);
  await expect(runCards(cards, { overrides: { lumnosity: "1 /fb" } })).rejects.toThrow(/Did you mean "luminosity"/);
});

test("a parameter made of others keeps each as one operand, but only in an expression", async () => {
  const { s } = await runCards(
    `parameters: {edge: x < 2 or x > 3, both: $edge and x > 2, shift: -3, square: $shift**2, table: t $shift .csv}
---\nsample: s\nfile: $table\ncut: $both\ndefine: {y: x + $square}`,
    { files: { "t -3 .csv": "x\n1\n3\n4\n" } },
  );
  expect([s.events, s.columns.y.sum]).toEqual([1, 13]);
});
