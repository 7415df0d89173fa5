// Hypothesis tests by brute force, written apart from the engine so as to check it.

export function poisson(count, mean) {
  let probability = Math.exp(-mean);
  for (let k = 1; k <= count; k++) probability *= mean / k;
  return probability;
}

export function bisect(rising, low, high) {
  for (let step = 0; step < 30; step++) {
    if (rising((low + high) / 2) < 0) low = (low + high) / 2;
    else high = (low + high) / 2;
  }
  return low;
}

const logTerm = (count, mean) => (count > 0 ? count * Math.log(mean) : 0) - mean;
const pairs = (first, second) => Array.from({ length: first * second }, (_, k) => [k % first, Math.floor(k / first)]);

/** Two bins with known backgrounds. */
export function twoBins(signal, background, sizes) {
  const means = (mu) => background.map((b, bin) => b + mu * signal[bin]);
  const slope = (data, mu) => data.reduce((total, n, bin) => total + signal[bin] * (1 - n / means(mu)[bin]), 0);
  return { outcomes: pairs(...sizes), means, muHat: (data) => bisect((mu) => slope(data, mu), 1e-12, 100) };
}

/** A count n of mean μ + b, and a count m of mean τb that measures its background. */
export function onOff(tau, sizes) {
  const means = (mu, [n, m]) => {
    const half = (n + m - (1 + tau) * mu) / (2 * (1 + tau));
    const b = half + Math.sqrt(half * half + (m * mu) / (1 + tau));
    return [mu + b, tau * b];
  };
  return { outcomes: pairs(...sizes), means, muHat: ([n, m]) => Math.max(0, n - m / tau) };
}

/** Tests with the nuisance parameter, if any, fitted to `reference`. */
export function bruteForce({ outcomes, means, muHat }, reference) {
  const logL = (data, mu) => means(mu, data).reduce((total, mean, k) => total + logTerm(data[k], mean), 0);
  const fitted = (data) => ({ data, best: muHat(data), logBest: logL(data, muHat(data)) });
  const all = outcomes.map(fitted);
  const q = ({ data, best, logBest }, mu) => (mu > 0 && best >= mu ? 0 : 2 * (logBest - logL(data, mu)));
  const rows = (mu, truth) => {
    const [tested, real] = [mu, truth].map((each) => means(each, reference));
    const probability = (data, at) => poisson(data[0], at[0]) * poisson(data[1], at[1]);
    return all
      .map((each) => ({ q: q(each, mu), tested: probability(each.data, tested), truth: probability(each.data, real) }))
      .sort((first, second) => second.q - first.q);
  };
  const tail = (list, threshold, key) =>
    list.reduce((total, row) => total + (row.q >= threshold - 1e-7 ? row[key] : 0), 0);
  const quantile = (list, share) => {
    let total = 0;
    return list.find((row) => {
      total += row.truth;
      return total >= share;
    }).q;
  };
  const limitAt = (threshold) =>
    bisect(
      (mu) => {
        const list = rows(mu, 0);
        return 0.05 - tail(list, threshold(list, mu), "tested") / tail(list, threshold(list, mu), "truth");
      },
      0.1,
      40,
    );
  return {
    expected: (share) => limitAt((list) => quantile(list, share)),
    observed: () => limitAt((_, mu) => q(fitted(reference), mu)),
    p0: () => tail(rows(0, 0), q(fitted(reference), 0), "tested"),
    medianP: (mu, truth) => tail(rows(mu, truth), quantile(rows(mu, truth), 0.5), "tested"),
  };
}
