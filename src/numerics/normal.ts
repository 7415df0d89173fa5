import { logGammaTail } from "./gamma.ts";

const logNormalDensity = (z: number): number => -0.5 * (z * z + Math.log(2 * Math.PI));

/** ln(1 − Φ(z)), accurate however far out z lies. */
export function logNormalTail(z: number): number {
  const logBeyond = logGammaTail(0.5, (z * z) / 2) - Math.LN2;
  return z >= 0 ? logBeyond : Math.log1p(-Math.exp(logBeyond));
}

/** 1 − Φ(z). */
export const normalTail = (z: number): number => Math.exp(logNormalTail(z));

/** Φ(z). */
export const normalCdf = (z: number): number => normalTail(-z);

/** The significance Z = Φ⁻¹(1 − p), given ln p. */
export function zOfLogTail(logP: number): number {
  if (logP >= 0) return -Infinity;
  if (logP === -Infinity) return Infinity;
  if (logP > -Math.LN2) return -zOfLogTail(Math.log(-Math.expm1(logP)));
  // The log tail is concave and this start lies above the root, so Newton's steps fall steadily to it.
  let z = Math.sqrt(-2 * (logP + Math.LN2));
  for (let step = Infinity; step > 1e-9 * (1 + z); z -= step) {
    const logTail = logNormalTail(z);
    // The hazard φ/(1 − Φ) tends to z, and far out the difference of logarithms would lose it.
    const hazard = z > 1e3 ? z : Math.exp(logNormalDensity(z) - logTail);
    step = (logP - logTail) / hazard;
  }
  return z;
}

/** Φ⁻¹(p). */
export const normalQuantile = (p: number): number => 0 - zOfLogTail(Math.log(p));
