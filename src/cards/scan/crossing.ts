/**
 * Where limits on μ pass through 1, with ln μ linear between neighbouring points, in x or, on a logarithmic axis, in
 * ln x. Nothing is extrapolated, and nothing is interpolated across a point that has no limit.
 */
export function crossingsOf(x: readonly number[], mu: readonly number[], log: boolean): number[] {
  const crossings: number[] = [];
  for (let i = 0; i < x.length; i++) {
    const [here, next] = [Math.log(mu[i]), Math.log(mu[i + 1])];
    if (here === 0) crossings.push(x[i]);
    else if (Number.isFinite(here * next) && here * next < 0) {
      const share = here / (here - next);
      crossings.push(log ? x[i] * (x[i + 1] / x[i]) ** share : x[i] + share * (x[i + 1] - x[i]));
    }
  }
  return crossings;
}
