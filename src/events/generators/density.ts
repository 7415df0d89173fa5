import { linearSteps, sum } from "../../numerics/vectors.ts";
import { InputError, unknownName } from "../../runtime/errors.ts";
import { numbersColumn } from "../build-columns.ts";
import type { Numbers } from "../columns.ts";
import { columnFormula, compileNumber, type Formula } from "../expressions/compile.ts";
import { Evaluator } from "../expressions/evaluate.ts";
import { type Distribution, placeIn, runningSum } from "./distribution.ts";

const FIRST_CELLS = 4096;
const MOST_CELLS = 200_000;
const MOST_HALVINGS = 40;
/** A cell is halved while the density changes across it by more than this share… */
const SMOOTH = 0.01;
/** …unless it holds less than this share of the whole. */
const NEGLIGIBLE = 1e-10;
/** The nodes of two-point Gauss quadrature lie this share of a cell's width from its middle. */
const NODE = 0.5 / Math.sqrt(3);

export const compileDensity = (text: string): Formula =>
  compileNumber(text, {
    find: (name) => (name === "x1" ? columnFormula(name, { of: "number", list: false }) : undefined),
    unknown: (name) => unknownName(`A density is an expression in x1, and cannot use "${name}".`, name, ["x1"]),
  });

const valuesAt = (density: Formula, points: Numbers): Numbers =>
  new Evaluator({ rows: points.length, columns: new Map([["x1", numbersColumn(points)]]) }).numbers(density);

/** Within a cell the density is taken as 1 + tilt × (2t − 1), for t from 0 to 1. */
interface Cells {
  edges: number[];
  masses: Float64Array;
  tilts: Float64Array;
}

function cellsOf(density: Formula, edges: number[]): Cells {
  const [left, right] = [0.5 - NODE, 0.5 + NODE].map((share) => {
    const nodes = Float64Array.from(edges.slice(1), (edge, cell) => edges[cell] + share * (edge - edges[cell]));
    const values = Float64Array.from(valuesAt(density, nodes));
    const bad = values.findIndex((value) => !(value >= 0 && Number.isFinite(value)));
    if (bad < 0) return values;
    const found = `${Number(values[bad].toPrecision(3))} at x1 = ${Number(nodes[bad].toPrecision(4))}`;
    throw new InputError(`The density is ${found}. It must be finite and not negative over the whole range.`);
  });
  return {
    edges,
    masses: left.map((value, cell) => ((value + right[cell]) / 2) * (edges[cell + 1] - edges[cell])),
    tilts: left.map((value, cell) => (right[cell] - value) / (right[cell] + value) / (2 * NODE) || 0),
  };
}

/** Cells that are narrow where the density changes quickly, so that a sharp peak in a wide range is drawn right. */
function tabulate(density: Formula, [low, high]: [number, number]): Cells {
  let cells = cellsOf(density, linearSteps(low, high, FIRST_CELLS + 1));
  for (let round = 0; round < MOST_HALVINGS && cells.edges.length < MOST_CELLS; round++) {
    const { edges, masses, tilts } = cells;
    const least = NEGLIGIBLE * sum(masses);
    const isRough = (cell: number): boolean => Math.abs(tilts[cell]) > SMOOTH && masses[cell] > least;
    // A peak may hide between the two nodes of a cell, but then its flanks show in the neighbours.
    const finer = edges.flatMap((edge, cell) =>
      cell < masses.length && (isRough(cell - 1) || isRough(cell) || isRough(cell + 1))
        ? [edge, (edge + edges[cell + 1]) / 2]
        : edge,
    );
    if (finer.length === edges.length) break;
    cells = cellsOf(density, finer);
  }
  return cells;
}

/** A density in one dimension, known up to its normalisation, and drawn by inverting its integral. */
export function densityOver(density: Formula, range: [number, number]): Distribution {
  const { edges, masses, tilts } = tabulate(density, range);
  const cumulative = runningSum(masses);
  const total = cumulative[cumulative.length - 1];
  if (total === 0) throw new InputError("The density is zero over the whole range. Check it, or narrow the range.");
  return {
    draw([x], random): void {
      for (let event = 0; event < x.length; event++) {
        const cell = placeIn(cumulative, total * random.uniform());
        const tilt = Math.max(-1, Math.min(1, tilts[cell]));
        const area = random.uniform();
        const share = (2 * area) / (1 - tilt + Math.sqrt((1 - tilt) ** 2 + 4 * tilt * area));
        x[event] = edges[cell] + share * (edges[cell + 1] - edges[cell]);
      }
    },
    logDensity: ([x]) =>
      new Float64Array(valuesAt(density, x)).map((value, point) =>
        x[point] >= range[0] && x[point] <= range[1] && value > 0 ? Math.log(value / total) : Number.NEGATIVE_INFINITY,
      ),
  };
}
