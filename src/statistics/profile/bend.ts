// |α|, rounded off within ±1, and its derivatives. Code 4p weighs the even part of a variation by it. The kernels
// compile this file too, so it imports nothing.

export function bend(a: number): number {
  const square = a * a;
  return square < 1 ? (square * (15 + square * (3 * square - 10))) / 8 : Math.abs(a);
}

export function bendSlope(a: number): number {
  const square = a * a;
  return square < 1 ? (a * (30 + square * (18 * square - 40))) / 8 : Math.sign(a);
}

export function bendCurvature(a: number): number {
  const square = a * a;
  return square < 1 ? (30 + square * (90 * square - 120)) / 8 : 0;
}
