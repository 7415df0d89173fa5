const MOST_STEPS = 200;

/**
 * A root of `f` between two points where its signs differ, to within `tolerance`. The function may be infinite or
 * jump. This is Chandrupatla's method (1997): inverse quadratic interpolation where that is safe, and else bisection.
 */
export function findRoot(
  f: (x: number) => number,
  from: number,
  to: number,
  tolerance = 1e-10 * Math.abs(to - from),
): number {
  let [latest, opposite] = [from, to];
  let [atLatest, atOpposite] = [f(from), f(to)];
  if (atLatest === 0) return from;
  if (atOpposite === 0) return to;
  if (!(Math.sign(atLatest) === -Math.sign(atOpposite))) throw new RangeError(`No root between ${from} and ${to}.`);
  let share = 0.5;
  for (let step = 0; step < MOST_STEPS; step++) {
    const x = latest + share * (opposite - latest);
    const value = f(x);
    let [dropped, atDropped] = [latest, atLatest];
    if (Math.sign(value) !== Math.sign(atLatest)) {
      [dropped, atDropped, opposite, atOpposite] = [opposite, atOpposite, latest, atLatest];
    }
    [latest, atLatest] = [x, value];
    const leastShare = (tolerance / 2 + Number.EPSILON * Math.abs(x)) / Math.abs(opposite - latest);
    if (value === 0 || leastShare > 0.5) break;
    const place = (latest - opposite) / (dropped - opposite);
    const height = (atLatest - atOpposite) / (atDropped - atOpposite);
    share = 0.5;
    if (height ** 2 < place && (1 - height) ** 2 < 1 - place) {
      const reach = (dropped - latest) / (opposite - latest);
      share =
        (atLatest / (atOpposite - atLatest)) * (atDropped / (atOpposite - atDropped)) +
        reach * (atLatest / (atDropped - atLatest)) * (atOpposite / (atDropped - atOpposite));
    }
    share = Math.min(1 - leastShare, Math.max(leastShare, share));
  }
  return Math.abs(atLatest) < Math.abs(atOpposite) ? latest : opposite;
}

const MOST_DOUBLINGS = 60;

/**
 * The positive x at which a rising function crosses zero, to a relative `tolerance`. It needs no range, only a
 * guess of the scale, and gives undefined if there is no crossing within eighteen decades of that, or up to `most`.
 */
export function findPositiveRoot(
  rising: (x: number) => number,
  guess: number,
  tolerance = 1e-8,
  most = Infinity,
): number | undefined {
  const known = new Map<number, number>();
  const at = (x: number): number => {
    const value = known.get(x) ?? rising(x);
    known.set(x, value);
    return value;
  };
  const below = at(guess) < 0;
  const factor = below ? 2 : 0.5;
  for (let step = 0, x = guess; step < MOST_DOUBLINGS && (x < most || !below); step++, x *= factor) {
    if (at(x * factor) < 0 !== below) return findRoot(at, x, x * factor, tolerance * x);
  }
  return undefined;
}
