import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { openEventFile } from "../../../../src/events/formats/registry.ts";
import { cutShort, fileWith, readDamaged, withWrongByte } from "../../../support/damage.ts";
import { runCards } from "../../../support/notebook.ts";
import { readTable } from "../../../support/tables.ts";

const event = (weight, extra = "") => `<event id='7'>
 2 1 ${weight} 9.1e+01 -.1D-01 0.118
 21 -1 0 0 501 502 0.0 0.0 +5.0e+01 5.0e+01 0.0 0. 9.
 -11 1 1 1 0 0 3.0 4.0 0.12E+02 13.0 0.51-100 0. -1.
${extra}</event>
`;

const lhe = (events, { strategy = -4, processes = ["2.0 0.1 2.0 1"], header = "", init = "" } = {}) =>
  `<LesHouchesEvents version="3.0">
<header>
<!-- An <init> block and <event> blocks follow. -->${header}
</header>
<init>
 2212 2212 6500 6500 0 0 247000 247000 ${strategy} ${processes.length}
${processes.join("\n")}${init}
</init>
${events.join("")}</LesHouchesEvents>
`;

const read = (text, options) => readTable(fileWith("a.lhe", text), options);
const rwgt = (a, b) =>
  `#aMCatNLO 1 2\n<rwgt>\n<wgt id='1001'> ${a} </wgt>\n<wgt id="MUR=2 MUF=1">${b}</wgt>\n</rwgt>\n`;
const sample = lhe([event(2.5, rwgt(1, 2)), event(-0.5, rwgt(3, 4))]);

test("events, particles and weights are read in Fortran's and C's spellings", async () => {
  const both = (value) => [value, value];
  expect(await read(sample)).toMatchObject({
    weight: [2.5, -0.5],
    scale: both(91),
    alpha_qed: both(-0.01),
    "weights.1001": [1, 3],
    "weights.MUR=2 MUF=1": [2, 4],
    "particles.pdg_id": both([21, -11]),
    "particles.status": both([-1, 1]),
    "particles.m": both([0, 0.51e-100]),
    "particles.pt": both([0, 5]),
    "particles.phi": both([0, Math.atan2(4, 3)]),
    "particles.eta": both([Number.POSITIVE_INFINITY, expect.closeTo(Math.log(5), 12)]),
  });
});

test.each([
  ["gzip", gzipSync(sample)],
  ["Windows line ends and a byte-order mark", `\ufeff${sample.replaceAll("\n", "\r\n")}`],
  ["tabs and blank lines", sample.replace(/(?<=\d) (?=\d)/g, "\t").replaceAll("\n", "\n\n")],
  ["comments between events", sample.replaceAll("</event>", "</event>\n# note\n<!-- note -->")],
  ["Powheg's lines after the end", `${sample} #Random number generator exit values: 1 2\nthe input card`],
])("a file with %s reads the same", async (_, contents) => {
  expect(await read(contents)).toEqual(await read(sample));
});

describe("alternative weights", () => {
  test("are matched by name, and missing where an event lacks one", async () => {
    const reordered = `<rwgt><wgt id="MUR=2 MUF=1">6</wgt><wgt id='1001'>5</wgt></rwgt>`;
    const table = await read(lhe([event(1, rwgt(1, 2)), event(1, reordered), event(1)]));
    expect(table["weights.1001"]).toEqual([1, 5, Number.NaN]);
  });

  test("take the header's names, grouped or not, when an event only lists them", async () => {
    const header =
      "<initrwgt><weightgroup name='g'><weight id='up'>a</weight></weightgroup><weight id='constructor'/></initrwgt>";
    const table = await read(lhe([event(1, "<weights> 1.5\n 0.5 </weights>")], { header }));
    expect(table).toMatchObject({ "weights.up": [1.5], "weights.constructor": [0.5] });
  });

  test("change the rate when one is the sample's weight", async () => {
    const cards = "parameters: {luminosity: 1 /fb}\n---\n{sample: s, file: a.lhe, weight: 'weights.up'}";
    const up = "<rwgt><wgt id='up'>3</wgt></rwgt>";
    const { s } = await runCards(cards, { files: { "a.lhe": lhe([event(2, up), event(2, up)]) } });
    expect(s.yield).toBeCloseTo(3000);
  });
});

describe("the cross-section", () => {
  const repeated = (weights) => Array.from({ length: 400 }, (_, index) => weights[index % weights.length]);
  const stated = (...pb) => ({ processes: pb.map((value) => `${value} 0.01 1 1`) });

  async function crossSection(weights, options, wrap = (text) => text) {
    const file = await openEventFile(
      fileWith(
        "a.lhe",
        lhe(
          weights.map((weight) => wrap(event(weight))),
          options,
        ),
      ),
    );
    return file.generator.crossSection({ events: weights.length, sumOfWeights: weights.reduce((a, b) => a + b) });
  }

  test.each([
    ["the mean of signed weights for IDWTUP = -4", [4.1, 4.1, 4.1, -4.1], stated(1.5, 0.5), 2050],
    ["the mean weight under Powheg's -1", [3, 5], stated(-1), 4000],
    ["the header's for IDWTUP = 3", [1], { strategy: 3, ...stated(1.5, 0.5) }, 2000],
    ["the header's where the weights sum to it", [0.005], stated(2), 2000],
    [
      "the header's in an excerpt of a file with event_norm = sum",
      [1e-6],
      { header: "\n sum = event_norm ! note" },
      2000,
    ],
    ["the header's where the weights are ±1", [1, 1, -1], stated(0.4), 400],
    ["the mean weight of a biased run", [3, 5], { header: "\n bias = event_norm", ...stated(90) }, 4000],
    [
      "that of <xsecinfo> under a placeholder",
      [1],
      { strategy: 3, ...stated(-1), init: '\n<xsecinfo totxsec="7"/>' },
      7000,
    ],
  ])("is %s", async (_, weights, options, fb) => {
    expect(await crossSection(repeated(weights), options)).toEqual({ kind: "known", fb: expect.closeTo(fb, 6) });
  });

  test.each([
    ["Sherpa's 1 ± 1", [675.6], { strategy: 3, processes: ["1 1 1 1"] }, /placeholder 1/],
    ["Sherpa's 1 ± 1 with weighted events", [675.6, 2], { strategy: 4, processes: ["1 1 1 1"] }, /placeholder 1/],
    ["Powheg's -1 with unit weights", [1], stated(-1), /placeholder -1/],
    ["a header that the weights contradict", [7], stated(2), /states 2 pb.*average 7 pb/],
  ])("is left open for %s", async (_, weights, options, why) => {
    expect(await crossSection(repeated(weights), options)).toEqual({
      kind: "ambiguous",
      why: expect.stringMatching(why),
    });
  });

  test("is not a mean over the members of event groups", async () => {
    const grouped = (text) => `<eventgroup>${text}${text}</eventgroup>\n`;
    expect((await crossSection([3, 5], stated(-1), grouped)).kind).toBe("ambiguous");
  });
});

test("the parts of a large file hold each event once, in order", async () => {
  const weights = Array.from({ length: 20_000 }, (_, index) => index + 2);
  const path = fileWith("a.lhe", lhe(weights.map((weight) => event(weight, `#${"-".repeat(weight % 1500)}\n`))));
  expect((await openEventFile(path)).parts).toBe(3);
  expect((await readTable(path, { names: ["weight"] })).weight.join()).toBe(weights.join());
});

describe("a damaged file", () => {
  test.each([
    ["a bad number", sample.replace("13.0", "13.x"), /line 12: "13.x" is not a number/],
    ["a missing particle", sample.replace(" 2 1 2.5", " 3 1 2.5"), /particle's line has 0 of its 13 numbers/],
    ["an extra particle", sample.replace(" 2 1 2.5", " 1 1 2.5"), /line 12: an event has more than its 1 particles/],
    ["a weight that is no number", sample.replace("2.5", "NaN"), /line 10: an event's weight is not finite/],
    ["a lost tag", sample.replace("</event>", ""), /no <\/event> tag/],
    ["no closing tag", sample.replace("</LesHouchesEvents>", ""), /<\/LesHouchesEvents> is missing/],
    ["two runs end to end", sample + sample, /a second run starts here/],
    ["a cut in its gzip trailer", gzipSync(sample).subarray(0, -3), /unexpected end of file/],
    ["other contents", "pt,eta\n1,2\n", /not a Les Houches event file/],
  ])("with %s is refused, even if no column is read", async (_, contents, message) => {
    await expect(read(contents, { names: [] })).rejects.toThrow(message);
  });

  test("is refused wherever it is cut, and raises only errors of input for a wrong byte", async () => {
    const path = fileWith("a.lhe", sample);
    expect((await readDamaged(path, cutShort, { copies: 150 })).refused).toBe(150);
    expect((await readDamaged(path, withWrongByte, { copies: 300 })).refused).toBeGreaterThan(100);
  });
});
