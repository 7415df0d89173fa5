// HistFactory's interpolation between variations (Cranmer et al., CERN-OPEN-2012-016): code 4 for rates and code 4p
// for shapes, as in pyhf.
//
// The variations are grouped by parameter, so that all of a group take the same branch of the formula. Within a group
// they come in blocks of two neighbours, one in each lane of a vector: two templates for a rate, and two entries for a
// shape. An entry is one bin of one template. Blocks in which nothing varies are left out.
import { bend, bendSlope } from "../profile/bend";
import { accumulate, addScaled, multiplyAdd, ONE, splat, sumOfLanes } from "./vectors";

/** A group is three i32: its parameter, and the numbers of rate and of shape blocks up to its end. */
const GROUP_BYTES: usize = 12;
/** The coefficients of α to α⁶ in a rate's polynomial. */
const POLYNOMIAL_BYTES: usize = 96;
/** ln(up) and −ln(down) of a rate, or the odd and the even part of a shape. */
const SIDES_BYTES: usize = 32;
/** An entry is two i32: its template and its bin. */
const ENTRY_BYTES: usize = 8;

let groups: usize;
let groupsEnd: usize;
/** i32: the first template or entry of each block, times 8. */
let ratePlaces: usize;
let shapePlaces: usize;
let polynomials: usize;
let logSides: usize;
let shapeParts: usize;
/** d ln(rate)/dα of each rate block, as of the latest `interpolate`. */
let logSlopes: usize;
/** The parameters. */
let x: usize;

export function bindInterpolation(
  groupsAt: usize,
  groupCount: usize,
  ratePlacesAt: usize,
  shapePlacesAt: usize,
  polynomialsAt: usize,
  logSidesAt: usize,
  shapePartsAt: usize,
  logSlopesAt: usize,
  xAt: usize,
): void {
  groups = groupsAt;
  groupsEnd = groupsAt + groupCount * GROUP_BYTES;
  ratePlaces = ratePlacesAt;
  shapePlaces = shapePlacesAt;
  polynomials = polynomialsAt;
  logSides = logSidesAt;
  shapeParts = shapePartsAt;
  logSlopes = logSlopesAt;
  x = xAt;
}

/** The place of a group's parameter in a vector of f64. */
function parameterOf(group: usize): usize {
  return load<usize>(group) << 3;
}

function placeOf(places: usize, block: usize): usize {
  return load<usize>(places + (block << 2));
}

/** Within ±1 a rate is a polynomial. Horner's scheme gives its value and its slope together. */
function multiplyByPolynomials(alpha: f64, from: usize, to: usize, rates: usize): void {
  const a = f64x2.splat(alpha);
  const one = splat(ONE);
  const places = ratePlaces;
  const slopes = logSlopes;
  for (let block = from, at = polynomials + from * POLYNOMIAL_BYTES; block < to; block++, at += POLYNOMIAL_BYTES) {
    let slope = v128.load(at, 80);
    let value = multiplyAdd(v128.load(at, 64), a, slope);
    slope = multiplyAdd(value, a, slope);
    value = multiplyAdd(v128.load(at, 48), a, value);
    slope = multiplyAdd(value, a, slope);
    value = multiplyAdd(v128.load(at, 32), a, value);
    slope = multiplyAdd(value, a, slope);
    value = multiplyAdd(v128.load(at, 16), a, value);
    slope = multiplyAdd(value, a, slope);
    value = multiplyAdd(v128.load(at), a, value);
    slope = multiplyAdd(value, a, slope);
    value = multiplyAdd(one, a, value);
    v128.store(slopes + (block << 4), f64x2.div(slope, value));
    const rate = rates + placeOf(places, block);
    v128.store(rate, f64x2.mul(v128.load(rate), value));
  }
}

/** Beyond ±1 a rate is an exponential, so a template needs only the sum of the exponents. */
function addExponents(alpha: f64, from: usize, to: usize, exponents: usize): void {
  const a = f64x2.splat(alpha);
  const side = logSides + (alpha > 0 ? 0 : 16);
  const places = ratePlaces;
  const slopes = logSlopes;
  for (let block = from; block < to; block++) {
    const slope = v128.load(side + block * SIDES_BYTES);
    v128.store(slopes + (block << 4), slope);
    accumulate(exponents + placeOf(places, block), a, slope);
  }
}

/** A variation moves a yield by α × odd + bend(α) × even. */
function addShifts(alpha: f64, from: usize, to: usize, shifts: usize): void {
  const a = f64x2.splat(alpha);
  const bent = f64x2.splat(bend(alpha));
  const places = shapePlaces;
  for (let block = from, at = shapeParts + from * SIDES_BYTES; block < to; block++, at += SIDES_BYTES) {
    const shift = shifts + placeOf(places, block);
    v128.store(shift, f64x2.add(v128.load(shift), multiplyAdd(f64x2.mul(a, v128.load(at)), bent, v128.load(at, 16))));
  }
}

/** Writes the product of each template's rates, and the sum of each entry's shifts. `exponents` is scratch. */
export function interpolate(rates: usize, exponents: usize, templates: usize, shifts: usize, entries: usize): void {
  for (let at: usize = 0; at < templates << 3; at += 8) {
    store<f64>(rates + at, 1);
    store<f64>(exponents + at, 0);
  }
  for (let at: usize = 0; at < entries << 3; at += 8) store<f64>(shifts + at, 0);
  for (let group = groups, rate: usize = 0, shape: usize = 0; group < groupsEnd; group += GROUP_BYTES) {
    const alpha = load<f64>(x + parameterOf(group));
    if (Math.abs(alpha) < 1) multiplyByPolynomials(alpha, rate, load<usize>(group, 4), rates);
    else addExponents(alpha, rate, load<usize>(group, 4), exponents);
    addShifts(alpha, shape, load<usize>(group, 8), shifts);
    rate = load<usize>(group, 4);
    shape = load<usize>(group, 8);
  }
  for (let at: usize = 0; at < templates << 3; at += 8) {
    const exponent = load<f64>(exponents + at);
    if (exponent !== 0) store<f64>(rates + at, load<f64>(rates + at) * Math.exp(exponent));
  }
}

/** The sum over some blocks of the pair at `values`, which are `stride` bytes apart, times the block's weights. */
function weighedSum(values: usize, stride: usize, places: usize, from: usize, to: usize, weights: usize): f64 {
  // Two sums, so that one addition need not wait for the other.
  let first = f64x2.splat(0);
  let second = first;
  let block = from;
  let at = values + from * stride;
  for (; block + 1 < to; block += 2, at += 2 * stride) {
    first = multiplyAdd(first, v128.load(at), v128.load(weights + placeOf(places, block)));
    second = multiplyAdd(second, v128.load(at + stride), v128.load(weights + placeOf(places, block + 1)));
  }
  if (block < to) first = multiplyAdd(first, v128.load(at), v128.load(weights + placeOf(places, block)));
  return sumOfLanes(f64x2.add(first, second));
}

/** Writes the slope in each varied parameter of Σ rateWeights × ln(rate) + Σ shapeWeights × shift. */
export function interpolationSlopes(rateWeights: usize, shapeWeights: usize, slopes: usize): void {
  const places = shapePlaces;
  for (let group = groups, rate: usize = 0, shape: usize = 0; group < groupsEnd; group += GROUP_BYTES) {
    const ofRates = weighedSum(logSlopes, 16, ratePlaces, rate, load<usize>(group, 4), rateWeights);
    rate = load<usize>(group, 4);
    let odd = f64x2.splat(0);
    let even = odd;
    const end = load<usize>(group, 8);
    for (let at = shapeParts + shape * SIDES_BYTES; shape < end; shape++, at += SIDES_BYTES) {
      const weights = v128.load(shapeWeights + placeOf(places, shape));
      odd = multiplyAdd(odd, v128.load(at), weights);
      even = multiplyAdd(even, v128.load(at, 16), weights);
    }
    const parameter = parameterOf(group);
    store<f64>(slopes + parameter, ofRates + sumOfLanes(odd) + bendSlope(load<f64>(x + parameter)) * sumOfLanes(even));
  }
}

/** Writes the slope of the same sum in bend(α), taking a rate's logarithm as α × odd + bend(α) × even. */
export function evenSlopes(rateWeights: usize, shapeWeights: usize, slopes: usize): void {
  for (let group = groups, rate: usize = 0, shape: usize = 0; group < groupsEnd; group += GROUP_BYTES) {
    const rateEnd = load<usize>(group, 4);
    const shapeEnd = load<usize>(group, 8);
    const up = weighedSum(logSides, SIDES_BYTES, ratePlaces, rate, rateEnd, rateWeights);
    const down = weighedSum(logSides + 16, SIDES_BYTES, ratePlaces, rate, rateEnd, rateWeights);
    const ofShapes = weighedSum(shapeParts + 16, SIDES_BYTES, shapePlaces, shape, shapeEnd, shapeWeights);
    store<f64>(slopes + parameterOf(group), (up - down) / 2 + ofShapes);
    rate = rateEnd;
    shape = shapeEnd;
  }
}

function addTo(address: usize, value: f64): void {
  store<f64>(address, load<f64>(address) + value);
}

/**
 * Adds to each bin's row of the Jacobian the gradient of its mean, given the slopes of that mean in each entry's
 * ln(rate) and shift. `byTemplate` is scratch, with a row for each template and one more.
 */
export function addJacobian(
  jacobian: usize,
  rowBytes: usize,
  entries: usize,
  entryCount: usize,
  byLogRate: usize,
  byShift: usize,
  byTemplate: usize,
  templates: usize,
): void {
  const rateCount = load<usize>(groupsEnd - GROUP_BYTES, 4);
  if (rateCount > 0) memory.fill(byTemplate, 0, (templates + 1) * rowBytes);
  for (let group = groups, rate: usize = 0, shape: usize = 0; group < groupsEnd; group += GROUP_BYTES) {
    const parameter = parameterOf(group);
    for (const end = load<usize>(group, 4); rate < end; rate++) {
      const element = byTemplate + (placeOf(ratePlaces, rate) >> 3) * rowBytes + parameter;
      addTo(element, load<f64>(logSlopes + (rate << 4)));
      addTo(element + rowBytes, load<f64>(logSlopes + (rate << 4), 8));
    }
    const bent = f64x2.splat(bendSlope(load<f64>(x + parameter)));
    const column = jacobian + parameter;
    for (const end = load<usize>(group, 8); shape < end; shape++) {
      const parts = shapeParts + shape * SIDES_BYTES;
      const place = placeOf(shapePlaces, shape);
      const slopes = f64x2.mul(multiplyAdd(v128.load(parts), bent, v128.load(parts, 16)), v128.load(byShift + place));
      addTo(column + load<usize>(entries + place, 4) * rowBytes, f64x2.extract_lane(slopes, 0));
      addTo(column + load<usize>(entries + place, 4 + ENTRY_BYTES) * rowBytes, f64x2.extract_lane(slopes, 1));
    }
  }
  if (rateCount === 0) return;
  for (let at: usize = 0; at < entryCount * ENTRY_BYTES; at += ENTRY_BYTES) {
    const row = jacobian + load<usize>(entries + at, 4) * rowBytes;
    addScaled(row, load<f64>(byLogRate + at), byTemplate + load<usize>(entries + at) * rowBytes, rowBytes);
  }
}
