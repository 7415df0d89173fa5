import fc from "fast-check";
import { expect, test } from "vitest";
import { levelLines, regionWithin, triangulate } from "../../src/numerics/contours.ts";

const steps = Array.from({ length: 41 }, (_, index) => index / 10 - 2);
const x = steps.flatMap(() => steps);
const y = steps.flatMap((value) => steps.map(() => 1000 * value));
const grid = triangulate(x, y);
const radius = x.map((_, point) => Math.hypot(x[point], y[point] / 1000));

const pieces = (paths) => paths.x.filter(Number.isNaN).length;
const area = (paths) =>
  Math.abs(
    paths.x.reduce((sum, _, at) => sum + (paths.x[at] * paths.y[at + 1] - paths.x[at + 1] * paths.y[at] || 0), 0),
  ) / 2;

test("a cone's level line is one closed circle", () => {
  const line = levelLines(grid, radius, 1);
  expect(pieces(line)).toBe(1);
  expect([line.x[0], line.y[0]]).toEqual([line.x.at(-2), line.y.at(-2)]);
  for (let at = 0; at < line.x.length - 1; at++) expect(Math.hypot(line.x[at], line.y[at] / 1000)).toBeCloseTo(1, 2);
});

test("the region between two levels is a ring with its hole wound the other way", () => {
  const ring = regionWithin(grid, { values: radius, low: 1, high: 1.5 });
  expect(pieces(ring)).toBe(2);
  expect(area(ring) / 1000).toBeCloseTo(Math.PI * 1.25, 2);
});

test("a band can lie between the contours of two sets of values", () => {
  const band = regionWithin(grid, { values: x.map((at) => at - 0.55), high: 0 }, { values: x, low: -0.25 });
  expect(pieces(band)).toBe(1);
  expect(area(band)).toBeCloseTo(0.8 * 4000, 6);
});

test("missing values leave a hole that cuts a line in two", () => {
  const values = x.map((at, point) => (y[point] === 0 ? Number.NaN : at));
  const line = levelLines(grid, values, 0.05);
  expect(pieces(line)).toBe(2);
  expect(line.y.some((at) => Math.abs(at) < 99)).toBe(false);
});

test("points on one line give no contour", () => {
  for (const count of [0, 2, 5]) {
    const along = steps.slice(0, count);
    expect(levelLines(triangulate(along, along), along, -1.95).x).toEqual([]);
  }
});

test("on scattered points a plane is traced exactly, and the two sides of a level fill the hull", () => {
  const coordinate = fc.integer({ min: -20, max: 20 });
  const property = fc.property(fc.array(fc.tuple(coordinate, coordinate)), coordinate, (points, level) => {
    const mesh = triangulate(
      points.map(([u]) => u),
      points.map(([, v]) => v),
    );
    const values = points.map(([u, v]) => u - 2 * v);
    const line = levelLines(mesh, values, level);
    for (const [at, u] of line.x.entries()) if (!Number.isNaN(u)) expect(u - 2 * line.y[at]).toBeCloseTo(level, 9);
    const sides = area(regionWithin(mesh, { values, low: level })) + area(regionWithin(mesh, { values, high: level }));
    expect(sides).toBeCloseTo(area(regionWithin(mesh, { values, low: -100 })), 6);
  });
  fc.assert(property, { seed: 1 });
});
