/** The sums of w and of w² over some events of one class. */
export interface WeightSums {
  sum: number;
  squares: number;
}

/** Neighbouring bins of the score, from `first` up to but not including `end`. */
export interface BinRange {
  first: number;
  end: number;
  /** The background's sums and then the signal's. */
  classes: WeightSums[];
}

/** Neighbours stay apart if their ratios differ by about three standard deviations or more. */
const LEAST_CHI_SQUARED = 10;

const join = (left: BinRange, right: BinRange): BinRange => ({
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
function chiSquared(left: BinRange, right: BinRange): number {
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
export function mergeAlike(bins: BinRange[]): BinRange[] {
  const ranges = [...bins];
  const gaps = ranges.slice(1).map((right, index) => chiSquared(ranges[index], right));
  while (gaps.length > 0) {
    let least = 0;
    for (let gap = 1; gap < gaps.length; gap++) if (gaps[gap] < gaps[least]) least = gap;
    if (gaps[least] >= LEAST_CHI_SQUARED) break;
    ranges.splice(least, 2, join(ranges[least], ranges[least + 1]));
    gaps.splice(least, 1);
    for (const gap of [least - 1, least]) {
      if (gap >= 0 && gap < gaps.length) gaps[gap] = chiSquared(ranges[gap], ranges[gap + 1]);
    }
  }
  return ranges;
}

/** A class that is absent counts as half an event, of the weight that its events have in the nearest range. */
export function logitOf(ranges: BinRange[], index: number): number {
  const [background, signal] = [0, 1].map((label) => {
    for (let apart = 0; apart < ranges.length; apart++) {
      const weightSums = [index - apart, index + apart].flatMap((other) => ranges[other]?.classes[label] ?? []);
      const weights = weightSums.filter(({ sum }) => sum > 0).map(({ sum, squares }) => squares / sum);
      if (weights.length > 0) return apart === 0 ? weightSums[0].sum : Math.min(...weights) / 2;
    }
    return 0.5;
  });
  return Math.log(signal / background);
}

/** The gentler of two slopes, and none where they disagree: a peak or a sharp edge is not smeared (Roe, 1986). */
const minmod = (first = 0, second = 0): number =>
  first * second > 0 ? Math.sign(first) * Math.min(Math.abs(first), Math.abs(second)) : 0;

/** The steepest slope in a direction, ±1, that the two halves of these bins allow within two standard deviations. */
function steepestAllowed(bins: BinRange[], direction: number): number {
  if (bins.length < 2) return 0;
  const halves = [bins.slice(0, bins.length / 2), bins.slice(bins.length / 2)].map((half) => half.reduce(join));
  const weightSums = halves.flatMap(({ classes }) => classes);
  if (weightSums.some(({ sum }) => sum <= 0)) return 0;
  const error = Math.sqrt(weightSums.reduce((variance, { sum, squares }) => variance + squares / sum ** 2, 0));
  return (logitOf(halves, 1) - logitOf(halves, 0) + 2 * direction * error) / (bins.length / 2);
}

/** The logit of each bin, along a straight line through each range. */
export function slopedLogits(ranges: BinRange[], bins: BinRange[]): number[] {
  const logits = ranges.map((_, index) => logitOf(ranges, index));
  const centres = ranges.map(({ first, end }) => (first + end - 1) / 2);
  const slopes = logits.slice(1).map((logit, gap) => (logit - logits[gap]) / (centres[gap + 1] - centres[gap]));
  return ranges.flatMap(({ first, end }, index) => {
    const nearest = Math.max(0, Math.min(index - 1, slopes.length - 2));
    const suggested = minmod(slopes[nearest], slopes[nearest + 1]);
    const slope = minmod(suggested, steepestAllowed(bins.slice(first, end), Math.sign(suggested)));
    return Array.from({ length: end - first }, (_, step) => logits[index] + slope * (first + step - centres[index]));
  });
}
