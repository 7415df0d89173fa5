# Decomposed likelihood ratios in one dimension

The first model of Pavez and Cranmer (ACAT 2016): a small signal on top of two backgrounds. The densities are known
here, so every estimate can be held against the truth.

## The components

```mll
sample: f0
generate: {events: 100000, density: "exp(-(x1 - 2.5)**2)", range: [0, 5]}
---
sample: f1
generate: {events: 100000, density: "0.3 + exp(-(x1 - 5)**2 / 5)", range: [0, 5]}
---
sample: f2
generate: {events: 100000, density: "exp(-x1)", range: [0, 5]}
```

The signal's share is `c`. One classifier is trained for each pair of components, and none of them depends on `c`.
The range reaches below zero so that fits near zero are not pushed upwards.

```mll
mixture: mix
components: {f0: c, f1: 0.3 * (1 - c), f2: 0.7 * (1 - c)}
free: {c: [-0.2, 1]}
```

## The ratio

With 5% of signal the two hypotheses are nearly the same, and one classifier trained directly on them has little to
go on. The decomposed ratio reaches the exact AUC, 0.867.

```mll
ratio: five_percent
mixture: mix
numerator: {c: 0.05}
denominator: {c: 0}
signal: f0
```

## Fitting one weight

A thousand experiments of 1,000 fresh events each. No unbiased fit can have a spread below 0.0211, and 68% of the
intervals should hold the truth. `test` asks how strongly the median experiment rejects having no signal.

```mll
fit: signal_share
mixture: mix
truth: {c: 0.05}
events: 1000
experiments: 1000
test: {c: 0}
```

## Fitting two

Now the split of the background, `b`, is free as well. The components are the same, so nothing is trained again.

```mll
mixture: mix_of_two
components: {f0: c, f1: b * (1 - c), f2: (1 - b) * (1 - c)}
free: {c: [-0.2, 1], b: [0, 1]}
---
fit: both_shares
mixture: mix_of_two
truth: {c: 0.05, b: 0.3}
events: 1000
experiments: 500
```
