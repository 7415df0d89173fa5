/** The sums of w and of w² over some events of one class. */
export interface Tally {
  sum: number;
  squares: number;
}

/** Neighbouring cells of the score, from `first` up to but not including `end`. */
export interface Stretch {
  first: number;
  end: number;
  /** The background's tally and then the signal's. */
  classes: Tally[];
}

/** Neighbours stay apart if their ratios differ by about three standard deviations or more. */
const LEAST_CHI_SQUARED = 10;

const join = (left: Stretch, right: Stretch): Stretch => ({
  first: left.first,
  end: right.end,
  classes: left.classes.map(({ sum, squares }, label) => ({
    sum: sum + right.classes[label].sum,
    squares: squares + right.classes[label].squares,
  })),
});

const xLogX = (x: number): number => (x > 0 ? x * Math.log(x) : 0);
const information = (first: number, second: number): number => xLogX(first) + xLogX(second) - xLogX(first + second);

/** The G-test of one ratio in both, on effective counts. Negative weights that cancel a sum leave nothing to test. */
function chiSquared(left: Stretch, right: Stretch): number {
  const counts = left.classes.map((here, label) => {
    const there = right.classes[label];
    const weight = (here.squares + there.squares) / (here.sum + there.sum);
    return here.sum < 0 || there.sum < 0 || !(weight > 0) ? [0, 0] : [here.sum / weight, there.sum / weight];
  });
  const [[leftBackground, rightBackground], [leftSignal, rightSignal]] = counts;
  const apart = information(leftSignal, leftBackground) + information(rightSignal, rightBackground);
  return 2 * (apart - information(leftSignal + rightSignal, leftBackground + rightBackground));
}

/** Joins the most alike neighbours again and again, until all that are left differ significantly. */
export function mergeAlike(cells: Stretch[]): Stretch[] {
  const stretches = [...cells];
  const gaps = stretches.slice(1).map((right, index) => chiSquared(stretches[index], right));
  while (gaps.length > 0) {
    let least = 0;
    for (let gap = 1; gap < gaps.length; gap++) if (gaps[gap] < gaps[least]) least = gap;
    if (gaps[least] >= LEAST_CHI_SQUARED) break;
    stretches.splice(least, 2, join(stretches[least], stretches[least + 1]));
    gaps.splice(least, 1);
    for (const gap of [least - 1, least]) {
      if (gap >= 0 && gap < gaps.length) gaps[gap] = chiSquared(stretches[gap], stretches[gap + 1]);
    }
  }
  return stretches;
}

/** A class that is absent counts as half an event, of the weight that its events have in the nearest stretch. */
export function logitOf(stretches: Stretch[], index: number): number {
  const [background, signal] = [0, 1].map((label) => {
    for (let apart = 0; apart < stretches.length; apart++) {
      const tallies = [index - apart, index + apart].flatMap((other) => stretches[other]?.classes[label] ?? []);
      const weights = tallies.filter(({ sum }) => sum > 0).map(({ sum, squares }) => squares / sum);
      if (weights.length > 0) return apart === 0 ? tallies[0].sum : Math.min(...weights) / 2;
    }
    return 0.5;
  });
  return Math.log(signal / background);
}

/** The gentler of two slopes, and none where they disagree: a peak or a sharp edge is not smeared (Roe, 1986). */
const minmod = (first = 0, second = 0): number =>
  first * second > 0 ? Math.sign(first) * Math.min(Math.abs(first), Math.abs(second)) : 0;

/** The steepest slope in a direction, ±1, that the two halves of these cells allow within two standard deviations. */
function steepestAllowed(cells: Stretch[], direction: number): number {
  if (cells.length < 2) return 0;
  const halves = [cells.slice(0, cells.length / 2), cells.slice(cells.length / 2)].map((half) => half.reduce(join));
  const tallies = halves.flatMap(({ classes }) => classes);
  if (tallies.some(({ sum }) => sum <= 0)) return 0;
  const error = Math.sqrt(tallies.reduce((variance, { sum, squares }) => variance + squares / sum ** 2, 0));
  return (logitOf(halves, 1) - logitOf(halves, 0) + 2 * direction * error) / (cells.length / 2);
}

/** The logit of each cell, along a straight line through each stretch. */
export function slopedLogits(stretches: Stretch[], cells: Stretch[]): number[] {
  const logits = stretches.map((_, index) => logitOf(stretches, index));
  const centres = stretches.map(({ first, end }) => (first + end - 1) / 2);
  const slopes = logits.slice(1).map((logit, gap) => (logit - logits[gap]) / (centres[gap + 1] - centres[gap]));
  return stretches.flatMap(({ first, end }, index) => {
    const nearest = Math.max(0, Math.min(index - 1, slopes.length - 2));
    const suggested = minmod(slopes[nearest], slopes[nearest + 1]);
    const slope = minmod(suggested, steepestAllowed(cells.slice(first, end), Math.sign(suggested)));
    return Array.from({ length: end - first }, (_, step) => logits[index] + slope * (first + step - centres[index]));
  });
}
