import fc from "fast-check";
import { expect, test } from "vitest";
import { scaleOf, ticksOf } from "../../src/figures/axes.ts";
import { loadLettering, toSvg } from "../../src/figures/images.ts";
import { placeLegend } from "../../src/figures/legend.ts";
import { stack } from "../../src/figures/points.ts";
import { THEMES } from "../../src/figures/themes.ts";
import { GALLERY } from "./gallery.ts";

const type = { theme: THEMES.journal, lettering: await loadLettering([]) };

function placed(layers, y = { title: "" }) {
  const drawn = stack(layers, false);
  const frame = { x: scaleOf({ title: "" }, drawn, "x"), y: scaleOf(y, drawn, "y"), width: 450, height: 350 };
  return placeLegend(layers, drawn, frame, type);
}

test("the legend is inside the frame, and no curve passes through it", () => {
  const curve = fc.array(
    fc.double({ min: -5, max: 5, noNaN: true }).map((y) => Number(y.toFixed(2))),
    { minLength: 6, maxLength: 6 },
  );
  const property = fc.property(fc.array(curve, { minLength: 1, maxLength: 5 }), (curves) => {
    const { frame, legend } = placed(
      curves.map((y, tone) => ({ mark: "line", label: `Curve ${tone}`, tone, x: [...y.keys()], y })),
    );
    const { left, top, right, bottom } = legend.box;
    expect(Math.min(left, top, 450 - right, 350 - bottom)).toBeGreaterThan(0);
    const [low, high] = frame.y.domain;
    for (let pixel = left; pixel <= right; pixel++) {
      const [index, share] = [Math.floor(pixel / 90), (pixel / 90) % 1];
      const heights = curves.map((y) => (350 * (high - y[index] - share * (y[index + 1] - y[index]))) / (high - low));
      if (heights.some((height) => height > top && height < bottom)) return false;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("over a histogram that fills the frame the axis grows, unless the user has set its top", () => {
  const full = [{ mark: "steps", label: "Flat", tone: 0, fill: "stacked", edges: [0, 1, 2], y: [10, 10] }];
  expect(placed(full).legend.box.top).toBeGreaterThan(0);
  const { frame, legend } = placed(full, { title: "", range: [null, 10.5] });
  expect(frame.y.domain).toEqual([0, 10.5]);
  expect(legend.box.bottom).toBeLessThan(0);
});

test.each([
  [{ domain: [0, 1] }, "0.0 0.2 0.4 0.6 0.8 1.0", 21],
  [{ domain: [-30, 30] }, "−30 −20 −10 0 10 20 30", 31],
  [{ domain: [0, 3e6] }, "0 0.5×10⁶ 1.0×10⁶ 1.5×10⁶ 2.0×10⁶ 2.5×10⁶ 3.0×10⁶", 31],
  [{ domain: [0.5, 3.5], isWhole: true }, "1 2 3", 3],
  [{ domain: [0.01, 100], log: true }, "10⁻² 10⁻¹ 1 10 10²", 37],
  [{ domain: [0.4, 6], log: true }, "0.5 1 2 5", 12],
])("the ticks of %j read %s", (scale, labels, minor) => {
  const ticks = ticksOf(scale, 450, () => 40);
  expect([ticks.labels.join(" "), ticks.minor.length]).toEqual([labels, minor]);
});

test("an axis's title stands clear of long names", async () => {
  const name = "mass(lead_pt, eta1, phi1, second_pt, eta2, phi2)";
  const svg = await toSvg({ ...GALLERY[2], y: { title: "Feature", categories: [name, "b"] } }, { theme: "journal" });
  const place = (text) =>
    new RegExp(`translate\\((-[\\d.]+),[^>]*font-size="([\\d.]+)px"[^>]*>${text}`).exec(svg).slice(1).map(Number);
  const [[title], [end, size]] = [place("Feature"), place("mass")];
  expect(title).toBeLessThan(end - size * type.lettering.widthOf(name) - 4);
});

test("a figure that can be zoomed keeps the titles and the colour bar around its frame", async () => {
  for (const plot of GALLERY) {
    const sizeOf = async (interactive) =>
      /viewBox="([^"]+)"/.exec(await toSvg(plot, { theme: "journal", interactive }))[1];
    expect(await sizeOf(true)).toBe(await sizeOf(false));
  }
});
