import fc from "fast-check";
import { expect, test } from "vitest";
import { randomStream } from "../../src/runtime/random.ts";
import { requireSeparateChannels, requireSeparateSamples } from "../../src/samples/overlap.ts";
import { makeSamples } from "../support/samples.ts";

function draw(count, stream) {
  const random = randomStream(1, "copies", stream);
  return Array.from({ length: count }, () => ({
    pt: 20 - 30 * Math.log(random.uniform()),
    eta: random.normal(),
    phi: 6.28 * random.uniform(),
    met: 100 * random.uniform(),
    trigger: Number(random.uniform() < 0.5),
    weight: random.uniform(),
  }));
}

const table = (rows, { names = Object.keys(rows[0]), written = String, separator = "," } = {}) =>
  `${[names, ...rows.map((row) => names.map((name) => written(row[name])))].map((row) => row.join(separator)).join("\n")}\n`;

const [first, second] = [draw(300, 1), draw(300, 2)];

async function yieldOf(files, spec = {}) {
  const { all, work } = await makeSamples({ all: { file: Object.keys(files), yield: 1, ...spec } }, { files });
  return all.expectedYield(work);
}

async function add(p, q, specs = {}) {
  const made = await makeSamples(
    { p: { file: "p.csv", yield: 1, ...specs.p }, q: { file: "q.csv", yield: 1, ...specs.q } },
    { files: { "p.csv": p, "q.csv": q } },
  );
  await requireSeparateSamples([made.p, made.q], made.work);
}

test("a merged file beside its pieces is refused", () =>
  expect(
    yieldOf({ "1.csv": table(first), "2.csv": table(second), "all.csv": table([...first, ...second]) }),
  ).rejects.toThrow(/[12].csv and all.csv have 300 events with the same eta, phi, met, pt/));

test("two runs of a generator with one seed are refused, though their headers differ", async () => {
  const run = (rows, date) =>
    [
      `<LesHouchesEvents version="3.0">\n<!-- ${date} -->\n<init>\n2212 2212 6500 6500 0 0 0 0 4 1\n1 0.1 1 1\n</init>`,
      ...rows.map(
        ({ pt, eta, met }) => `<event>\n1 1 1 100 0.01 0.1\n25 1 0 0 0 0 ${pt} ${met} ${eta} 500 125 0 9\n</event>`,
      ),
      "</LesHouchesEvents>\n",
    ].join("\n");
  await expect(yieldOf({ "a.lhe": run(first, "May"), "b.lhe": run(first, "June") })).rejects.toThrow(
    /300 events.*same seed/,
  );
  await expect(yieldOf({ "a.lhe": run(first, "May"), "b.lhe": run(second, "June") })).resolves.toBeCloseTo(1);
});

test("a copy is known in single precision, with fewer columns, other weights and another order", async () => {
  const changed = first.map((row) => ({ ...row, weight: 2 })).reverse();
  const copy = table(changed, { names: ["weight", "phi", "pt", "eta"], written: Math.fround, separator: ";" });
  await expect(add(table(first), copy)).rejects.toThrow(/"p" and "q" share events.*have 300 events.*reuse: true/);
  await expect(add(table(first), copy, { q: { reuse: true } })).resolves.toBeUndefined();
});

test("two primary datasets may be added once a trigger is vetoed, and never as data by saying reuse", async () => {
  const files = { "p.csv": table(first), "q.csv": table([...second, ...first.filter((row) => row.trigger)]) };
  await expect(add(files["p.csv"], files["q.csv"])).rejects.toThrow(/share events/);
  await expect(add(files["p.csv"], files["q.csv"], { p: { cut: "trigger == 0" } })).resolves.toBeUndefined();
  const { p, q, work } = await makeSamples({ p: { file: "p.csv" }, q: { file: "q.csv", reuse: true } }, { files });
  const channels = [p, q].map((sample) => ({ name: sample.name, samples: [{ sample, isData: true }] }));
  await expect(requireSeparateChannels(channels, work)).rejects.toThrow(/observed events can count only once/);
});

test("even one shared event is found in small files", () =>
  expect(add(table(first), table([...second, first[7]]))).rejects.toThrow(/have 1 event with/));

test("the size of an overlap between large files is estimated", async () => {
  const rows = draw(150_000, 3);
  const written = (value) => value.toFixed(5);
  const [p, q] = [rows.slice(0, 80_000), rows.slice(70_000)].map((own) => table(own, { written }));
  await expect(add(p, q)).rejects.toThrow(/have about (10000|9900) events/);
});

test("independent events are never taken for copies, however coarse their values", () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 1000 }),
      fc.integer({ min: 0, max: 4 }),
      fc.subarray(["pt", "eta", "phi", "met", "trigger"], { minLength: 1 }),
      fc.nat(),
      async (count, decimals, names, stream) => {
        const written = (value) => value.toFixed(decimals);
        const [p, q] = [0, 1].map((side) => table(draw(count + side, `${stream} ${side}`), { names, written }));
        await expect(add(p, q)).resolves.toBeUndefined();
      },
    ),
    { seed: 1, numRuns: 60 },
  ));

test("a counter that starts anew in each file does not make copies", async () => {
  const counted = (flag) => `step,flag\n${Array.from({ length: 100 }, (_, step) => `${step},${flag}`).join("\n")}\n`;
  const files = { "1.csv": counted("a"), "2.csv": counted("b") };
  expect(await yieldOf(files)).toBeCloseTo(1, 9);
});
