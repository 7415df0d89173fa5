import fc from "fast-check";
import { expect, test } from "vitest";
import { labelSegments, plainText } from "../../src/cards/style/tex.ts";
import { toHtml } from "../../src/figures/html.ts";
import { loadLettering, toSvg } from "../../src/figures/images.ts";
import { escapeLatex } from "../../src/figures/latex.ts";
import { GALLERY } from "./gallery.ts";

const tex = String.raw;
const formulaeOf = (label) => labelSegments(label).flatMap((segment) => segment.tex ?? []);
const lettering = await loadLettering(["$x$"]);

test.each([
  ["p_T^{miss} [GeV]", ["p_{T}^{miss}"]],
  ["E_T^miss, 139 fb^-1", ["E_{T}^{miss}", "fb^{-1}"]],
  [tex`$t\bar{t}$+jets`, [tex`t\bar{t}`]],
  [tex`t\bar t + \text{two jets}`, [tex`t\bar t`, tex`\text{two jets}`]],
  [tex`\tilde{\chi}_1^{\pm}`, [tex`\tilde{\chi}_{1}^{\pm}`]],
  ["t\bar{t}, as YAML reads it in double quotes", [tex`t\bar{t}`]],
  ["H_T and lead_pt^2", ["H_{T}", tex`lead\_pt^{2}`]],
])("%s has formulae, and each can be set", (label, formulae) => {
  expect(formulaeOf(label)).toEqual(formulae);
  for (const formula of formulae) expect(lettering.typeset(formula).outlines.length).toBeGreaterThan(0);
});

test.each([
  "low_mass",
  "n_jets m_ll x_1+n_jets",
  "mass(lead_pt, eta1) > 1800",
  "Jet.p_t",
  "costs $5 and $6",
  tex`C:\data\run`,
  tex`\href{https://example.invalid}{x} \def\a{\a}\a \input{x}`,
  tex`\hspace{9999em}`,
  "x^{unclosed",
])("%s stays as it is written", (label) => {
  expect(
    lettering
      .set(label)
      .pieces.map(({ text }) => text)
      .join(" "),
  ).toBe(label);
});

test("a formula's letters have the widths of the text around it, which are Helvetica's", () => {
  // Adobe's metrics for Helvetica: H 722, e 556, l 222, o 556.
  expect(lettering.set("Hello").width).toBeCloseTo(2.278, 2);
  expect(lettering.set("$Hello$").width).toBeCloseTo(2.278, 2);
});

test("any text is cut into segments without loss, can be set, and runs no command in LaTeX", () => {
  const parts = [..."$$_^{}\\ a1*%#&~", "\\bar", "\\mu", "\\input", "^^5c", "\\text{", "μ"];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 10 }).map((some) => some.join(""));
  const property = fc.property(text, (label) => {
    expect(
      labelSegments(label)
        .map((segment) => segment.text)
        .join(""),
    ).toBe(label);
    expect(lettering.set(label).width).not.toBeNaN();
    const latex = escapeLatex(label).replace(/\\[{}%#&$_]/g, "");
    expect(latex).not.toMatch(/\\input|\^\^|[%#&$]/);
    expect(latex.split("{").length).toBe(latex.split("}").length);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("where nothing can be typeset, a formula reads in Unicode, and LaTeX gets it as TeX", () => {
  expect(plainText(tex`\sqrt{s} = 14 TeV, 3 ab^{-1}, $t\bar{t}$, Z^\prime \to \mu^+\mu^-`)).toBe(
    "√s = 14 TeV, 3 ab⁻¹, tt\u0304, Z′ → μ⁺μ⁻",
  );
  expect(escapeLatex(tex`t\bar{t} low_mass -3`)).toBe(tex`\ensuremath{\mathrm{t\bar{t}}} low\_mass \ensuremath{-}3`);
});

test("no TeX is left raw in a figure", async () => {
  const [label, title] = [tex`t\bar{t}`, "$p_T^{miss}$ [GeV]"];
  const plot = { ...GALLERY[2], x: { title }, y: { title, categories: [label, "low_mass"] }, heading: label };
  const svg = await toSvg({ ...plot, layers: [{ ...plot.layers[0], label }] }, { theme: "journal" });
  const texts = [...svg.matchAll(/>([^<]+)<\/text>/g)].map(([, text]) => text);
  expect(texts.filter((text) => !/^[−\d.]+$/.test(text)).sort()).toEqual(["[GeV]", "[GeV]", "low_mass"]);
});

test("the HTML report sets the TeX in prose, and leaves code, links and emphasis alone", async () => {
  const text = tex`With \tilde{\chi}_1^{\pm}, $\tilde{\chi}_2^0$ and **low_mass**, see [a](https://example.invalid/a_b "p_T") <b>. ${"`x_{1}`"}`;
  const html = await toHtml("Title", [{ kind: "prose", text }], []);
  expect(html.match(/<svg class="formula"/g)).toHaveLength(2);
  for (const kept of [
    "<strong>low_mass</strong>",
    "<code>x_{1}</code>",
    'href="https://example.invalid/a_b"',
    "&lt;b&gt;",
  ]) {
    expect(html).toContain(kept);
  }
  expect(html).not.toMatch(/\\tilde|<em>/);
});
