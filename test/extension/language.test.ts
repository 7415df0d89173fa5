import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CARD_KINDS } from "../../src/cards/kinds.ts";
import { complete } from "../../src/extension/language/completion.ts";
import { explain } from "../../src/extension/language/hover.ts";
import { mentionsAt, rename } from "../../src/extension/language/names.ts";
import { edited } from "../../src/extension/language/position.ts";
import { templatesFor } from "../../src/extension/language/templates.ts";
import { Session } from "../../src/notebook/session.ts";
import { makeFolder, makeSource } from "../support/notebook.ts";

const folder = makeFolder({ "events.csv": "pt,jet pt,eta\n1,2,3\n4,5,6\n", "runs/a.csv": "x\n1\n" });
const SAMPLES = `parameters: {mass: 500, luminosity: 10 /fb}
---
sample: sig
file: events.csv
yield: 1
---
sample: bkg
file: events.csv
define: {ht: pt + 1}
yield: 1`;
const session = new Session({ threads: 1 });
const columnsOf = (source, card) => session.columns(source, card);

/** A second cell after the samples, with the cursor at the bar. */
const at = (text) => ({
  source: { ...makeSource("", { folder }), cells: [SAMPLES, text.replace("|", "")] },
  cell: 1,
  offset: text.indexOf("|"),
});
const labels = async (text) => (await complete(at(text), columnsOf)).items.map(({ label }) => label);

describe("completion", () => {
  it.each([
    ["a kind in an empty cell", "|", "limit"],
    ["a kind after a separator", "limit: a\n---\nsig|", "significance"],
    ["a key on an empty line", "classifier: c\n|", "features"],
    ["a key between others", "classifier: c\nfea|\nsignal: sig", "features"],
    ["a key after Windows line endings", "classifier: c\r\nfea|\r\nsignal: sig", "features"],
    ["a nested key", "sample: s\ngenerate:\n  events: 5\n  |", "gaussian"],
    ["a key in braces", "sample: s\ngenerate: {events: 5, gaussian: {m|}}", "mean"],
    ["a key of a named entry", "likelihood: l\nsystematics:\n  lumi: {|}", "rate"],
    ["a choice", "classifier: c\nmethod: |", "trees"],
    ["a truth value", "significance: z\nneeded_luminosity: |", "true"],
    ["a card in a list", "classifier: c\nbackground: [sig, |]", "bkg"],
    ["a parameter in a path", "sample: s\nfile: z_$|.csv", "mass"],
    ["a scanned parameter", "scan: s\nover: {|}", "mass"],
    ["a folder", "sample: s\nfile: |", "runs/"],
    ["a file in a folder", "sample: s\nfile: runs/|", "a.csv"],
    ["a column in an empty cut", "sample: s\nfile: events.csv\ncut: |", "eta"],
    ["a column in a broken expression", "sample: s\nfile: events.csv\ncut: pt > 1 and abs(|", "eta"],
    ["a column in a cut of several lines", "sample: s\nfile: events.csv\ncut: pt > 1 and\n  e|", "eta"],
    ["a defined column", "sample: s\nfrom: bkg\nweight: |", "ht"],
    ["a feature in brackets", "classifier: c\nsignal: sig\nbackground: bkg\nfeatures: [pt, |]", "eta"],
    ["a feature in a list", "classifier: c\nsignal: sig\nbackground: bkg\nfeatures:\n  - |", "eta"],
    ["a function", "sample: s\nfile: events.csv\ndefine:\n  m: ma|", "mass"],
  ])("offers %s", async (_what, text, label) => expect(await labels(text)).toContain(label));

  it("offers only cards of a kind that fits, and no key twice", async () => {
    expect(await labels("classifier: c\nsignal: |\n---\nlimit: mu")).toEqual(["sig", "bkg"]);
    expect(await labels("classifier: c\nsignal: sig\n|")).not.toContain("signal");
  });

  it("offers nothing in a comment or for a new name", async () => {
    expect(await labels("sample: s # a |")).toEqual([]);
    expect(await labels("sample: |")).toEqual([]);
  });

  it("replaces the word at the cursor, and quotes a column that needs it", async () => {
    const position = at("sample: s\nfile: events.csv\ncut: 1 < je|x");
    const { span, items } = await complete(position, columnsOf);
    expect(position.source.cells[1].slice(span.start, span.end)).toBe("jex");
    expect(items.find(({ label }) => label === "jet pt").insert).toBe("`jet pt`");
  });

  it("answers at any place in any text, as does hover", async () => {
    const pieces = [..."\n\n\n {}[],$#-'(", ": ", "sample", "cut", "file", "features", "classifier", "sig", "---"];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 10 }).map((parts) => parts.join(""));
    const answers = async (before, after) => {
      const position = at(`${before}|${after}`);
      const { span } = await complete(position, columnsOf);
      await explain(position, columnsOf);
      return span.start <= position.offset && position.offset <= span.end;
    };
    await fc.assert(fc.asyncProperty(texts, texts, answers), { seed: 1, numRuns: 300 });
  });
});

describe("hover", () => {
  it.each([
    ["li|mit: mu", /CLs/],
    ["limit: mu\nle|vel: 0.9", /confidence level.*Default: `0.95`/s],
    ["classifier: c\nsignal: s|ig", /sample: sig/],
    ["sample: s\nfile: z_$ma|ss.csv", /mass: 500/],
    ["sample: s\nfile: events.csv\ncut: dp|hi(pt, eta) > 1", /dphi\(/],
    ["sample: s\nfile: events.csv\ncut: e|ta > 1", /^eta: /],
  ])("explains %j", async (text, expected) => {
    const { code, documentation } = await explain(at(text), columnsOf);
    expect(`${code}\n${documentation}`).toMatch(expected);
  });
});

describe("names", () => {
  const renamed = (text, name) => edited(at(text).source, rename(at(text), name)).cells;

  it("finds a card's definition in another cell", () => {
    const { span } = mentionsAt(at("classifier: c\nsignal: s|ig")).find(({ defines }) => defines);
    expect(span).toEqual({ cell: 0, start: SAMPLES.indexOf("sig"), end: SAMPLES.indexOf("sig") + 3 });
  });

  it("renames a card where it is named, and not in comments or expressions", () => {
    const [first, second] = renamed(
      'classifier: c # sig\nsignal: s|ig\nbackground: [bkg, "sig"]\nfeatures: [sig]',
      "z",
    );
    expect(first).toContain("sample: z\n");
    expect(second).toBe("classifier: c # sig\nsignal: z\nbackground: [bkg, z]\nfeatures: [sig]");
  });

  it("renames a parameter in values and in scans", () => {
    const text =
      "sample: s\nfile: $mas|s/$$mass/$massive\n---\nscan: n\nover: {mass: [1]}\npoints: [{mass: 2}]\nalong: mass";
    const [first, second] = renamed(text, "m");
    expect(first).toContain("{m: 500,");
    expect(second).toBe(
      "sample: s\nfile: $m/$$mass/$massive\n---\nscan: n\nover: {m: [1]}\npoints: [{m: 2}]\nalong: m",
    );
  });

  it.each(["bkg", "two words", "null", "1st"])("refuses the name %j", (name) => {
    expect(() => renamed("classifier: c\nsignal: s|ig", name)).toThrow(name);
  });
});

describe("templates", () => {
  it("has one of every kind", () => {
    const kinds = templatesFor(at("|").source).map(({ kind }) => kind);
    expect(kinds).toEqual([...CARD_KINDS.map(({ kind }) => kind), "parameters"]);
  });

  it("takes a free name and the notebook's own cards", () => {
    const templates = templatesFor(at("likelihood: mine\n---\nlimit: mu95|").source);
    const of = (kind) => templates.find((template) => template.kind === kind);
    expect(of("limit").text).toBe("limit: mu95_2\nlikelihood: mine");
    expect(of("limit").snippet).toMatch(/^limit: \$\{1:mu95_2\}\nlikelihood: \$\{2:mine\}$/);
    expect(of("classifier").text).toContain("signal: sig\nbackground: bkg");
  });
});
