import { describe, expect, test } from "vitest";
import { runCards } from "../../support/notebook.ts";

const events = { "e_01.csv": "x\n1\n", "e_1.csv": "x\n1\n1\n", "e_10.csv": "x\n1\n1\n1\n" };

async function scan(keys, table, { xsec = "30", use = "$xsec fb" } = {}) {
  const cards = `parameters: {luminosity: 1 /fb, mass: 1000, xsec: ${xsec}, run: 1}
---
sample: s
file: e_$run.csv
cross_section: ${use}
cut: x < $mass
---
{scan: all, of: s, ${keys}}`;
  return (await runCards(cards, { files: { ...events, "t.csv": table } })).all;
}

describe("a table of points", () => {
  const yields = async (...args) => (await scan("points: t.csv", ...args)).points.map(({ results }) => results.s.yield);
  const inPb = "mass,xsec\n[GeV],[pb]\n1000,0.5\n2000,0.25\n";

  test("has its units honoured", async () => {
    expect(await yields(inPb, { use: "$xsec pb" })).toEqual([500, 250]);
    expect(await yields(inPb, { xsec: "30 fb", use: "$xsec" })).toEqual([500, 250]);
    expect(await yields("luminosity;xsec\n/ab;fb\n1;2\n3;2\n")).toEqual([2000, 6000]);
  });

  test.each([
    [inPb, /gives "xsec" in pb, but a card reads \$xsec in fb/],
    ["# mass xsec\n# GeV pb\n1000 0.5\n", /in pb/],
    ["mass,xsec\nTeV,fb\n1,0.5\n", /gives "mass" in TeV, but the notebook uses \$mass as a bare number/],
    ["mass,xsec [pb]\n1000,0.5\n", /Rename it "xsec", and put its unit in a row/],
    ...["xs", "sigma", "cross_section", "xsec_lo", "XS [pb]"].map((name) => [
      `mass,${name}\n1,2\n`,
      /Rename it "xsec"/,
    ]),
    ["m,xsec\n1,2\n", /Rename it "mass"/],
    ["mass,xsec\n1,2\n3,4\nTotal,6\n", /row of totals/],
  ])("%j is refused", (table, message) => expect(yields(table)).rejects.toThrow(message));

  test("keeps the zero of 01", async () => {
    const { points } = await scan("points: t.csv", "run\n01\n10\n");
    expect(points.map(({ parameters, results }) => [parameters.run, results.s.events])).toEqual([
      ["01", 1],
      [10, 3],
    ]);
  });

  test("lists the columns that it ignores, unless they are marked as notes", async () => {
    const { warnings } = await scan("points: t.csv", ",xsec,width,_m,note\n0,1,5,5,2\n1,2,5,5,3\n2,4,5,5,odd\n");
    expect(warnings).toEqual([expect.stringContaining("are ignored: width, note.")]);
  });

  test("takes a layout", async () => {
    const { points } = await scan("points: t.csv, layout: {names: [mass, xsec]}", "5 7\n");
    expect(points[0].parameters).toEqual({ mass: 5, xsec: 7 });
  });
});

describe("an overlay's file", () => {
  async function drawn(table, keys = "label: CMS") {
    const { x, y } = (await scan(`over: {xsec: [1, 2]}, overlay: {file: t.csv, ${keys}}`, table)).overlays[0].layer;
    return [x, y];
  }
  const [observed, expected] = [
    [0.5, 0.25],
    [2, 4],
  ].map((y) => [[100, 200], y]);
  const block = (name, header, rows) => `#: SQRT(S) [GeV],13000\n#: ,${name}\n${header}\n${rows}\n`;
  const hepdata = `#: name: Figure 3\n#: description: Observed and expected limits, at 95% CL\n${[
    block("Observed", "M [GeV],Limit [fb]", "100,0.5\n200,0.25\n300,-\n"),
    block("Expected", "M [GeV],Limit [fb],1 sigma +,1 sigma -", "100,2,1,-1\n200,4,5%,-5%\n"),
  ].join("")}`;
  const digitised = "Observed,,Expected,\nX,Y,X,Y\n100,0.5,100,2\n200,0.25,200,4\n,,300,6\n";
  const wide = "mass,expected,observed\n100,2,0.5\n200,4,0.25\n";

  test.each([
    [",mass,limit\n1,100,0.5\n0,200,0.25\n"],
    [",0,1\n0,100,0.5\n1,200,0.25\n"],
    [",limit\n100,0.5\n200,0.25\n"],
    ["model,mass,limit,limit_err\na,100,0.5,0.1\nb,200,0.25,0.1\n"],
    ["#: name: F\nM,M LOW,M HIGH,Limit [PB],stat +,stat -\n100,50,150,0.0005,1,-1\n200,150,250,0.00025,1,-1\n\n"],
    [hepdata, "label: CMS observed"],
    [hepdata, "label: CMS, curve: 1"],
    ...["\r", "\r\n"].map((lineEnd) => [hepdata.replaceAll("\n", lineEnd), "label: Observed"]),
    [hepdata.replaceAll("\n\n", "\n"), "label: Observed"],
    ["mass,limit\r\n100,0.5\r\n# a note\r\n200,0.25\r\n"],
    [",limit,Xsec [fb]\n7,0.5,100\n9,0.25,200\n"],
    [digitised, "label: Observed"],
    [digitised, "label: Expected, curve: observed"],
    [wide, "label: Observed"],
    [wide, "label: CMS, y: observed"],
    ["0.5 7 100\n0.25 7 200\n", "label: CMS, layout: {names: [a, b, c]}, x: c, y: a"],
  ])("%j gives the right curve", async (table, keys) => expect(await drawn(table, keys)).toEqual(observed));

  test.each([
    ["[1 TeV, 2 TeV]", "M [GeV],limit\n1500,1\n2500,2\n", [1.5, 2.5]],
    ["[1, 2]", "M [GeV],limit\n1500,1\n2500,2\n", [1.5, 2.5]],
    ["[1000, 2000]", "M,limit\nTeV,fb\n1.5,1\n2.5,2\n", [1500, 2500]],
    ["[1000, 2000]", "M (GeV),limit\n1500,1\n2500,2\n", [1500, 2500]],
    ["[1000, 2000]", "M,limit\n1.5,1\n2.5,2\n", [1.5, 2.5]],
  ])("has its masses in the unit of the axis %s, from %j", async (masses, table, expected) => {
    const cards = `parameters: {mass: 1}
---
{likelihood: l, counts: {signal: [1], background: [1]}}
---
{scan: all, of: l, over: {mass: ${masses}}, overlay: {label: CMS, file: t.csv}}`;
    expect((await runCards(cards, { files: { "t.csv": table } })).all.overlays[0].layer.x).toEqual(expected);
  });

  test("gives a later curve too", async () => {
    expect(await drawn(hepdata, "label: CMS, curve: Expected")).toEqual(expected);
    expect((await drawn(digitised, "label: Expected"))[1]).toEqual([2, 4, 6]);
  });

  test.each([
    [hepdata, /curves: 1 \(Observed\), 2 \(Expected/],
    [digitised, /curves: 1 \(Observed\), 2 \(Expected\)/],
    [wide, /keys x and y.*"mass", "expected", "observed"/],
    [",mass,limit\n7,100,0.5\n9,200,0.25\n", /keys x and y/],
    [",limit\n0,0.5\n1,0.25\n", /keys x and y/],
  ])("%j asks", (table, message) => expect(drawn(table)).rejects.toThrow(message));
});
