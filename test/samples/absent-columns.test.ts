import { expect, test } from "vitest";
import { makeSamples } from "../support/samples.ts";

const file = ["data-1.root", "data-2.root"];
const layouts = {
  "one sample": (keys) => ({ s: { file, ...keys } }),
  "the other order": (keys) => ({ s: { file: file.toReversed(), ...keys } }),
  "a from": (keys) => ({ p: { file: file[0] }, q: { file: file[1] }, s: { from: ["p", "q"], ...keys } }),
};

async function passing(layout, cut) {
  const { s, work } = await makeSamples(layouts[layout]({ cut }));
  return [...(await s.load(["x"], work)).values[0]].sort();
}

for (const layout of Object.keys(layouts)) {
  test.each([
    ["HLT_A or fill_missing(HLT_B, False)", [1, 4]],
    ["fill_missing(HLT_B and x > 0, True)", [1, 2, 3, 4]],
    ["is_missing(HLT_B)", [1, 2, 3]],
    ["fill_missing(count(Jet_pt), 2) == 2", [1, 2, 3, 4]],
    ["6 < fill_missing(MET, met) < 9", [3, 4]],
  ])(`in ${layout}, %s`, async (cut, events) => expect(await passing(layout, cut)).toEqual(events));

  test.each([
    ["HLT_A or HLT_B", /"HLT_B" .* missing from data-1\.root\. .*fill_missing\(HLT_B, False\)/],
    ["fill_missing(HLT_B, Jet_pt[0] > 1)", /missing from data-1\.root/],
    ["sum(fill_missing(Jet_pt, 0)) > 1", /fill_missing\(sum\(Jet_pt\), 0\)/],
    ["MET > 1", /missing from data-1\.root\. There is "met", which differs only in letter case/],
    ["fill_missing(MET, 0) > 1", /letter case/],
    ["fill_missing(hlt_a, False)", /Did you mean "HLT_A"/],
  ])(`in ${layout}, %s is refused`, (cut, message) => expect(passing(layout, cut)).rejects.toThrow(message));
}

for (const layout of Object.keys(layouts)) {
  test(`in ${layout}, a column that some files lack can be shifted`, async () => {
    const { s, work } = await makeSamples(layouts[layout]({ cut: "fill_missing(MET, met) > 8.5" }));
    expect([...(await s.load(["x"], work, { met: "met + 2" })).values[0]].sort()).toEqual([3, 5]);
    expect(() => s.checkShifts({ met: "MET" })).toThrow(/missing from/);
  });
}
