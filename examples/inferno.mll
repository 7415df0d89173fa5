# An observable that knows the systematics

De Castro and Dorigo's INFERNO (arXiv:1806.04743) trains a network to minimise the error on a signal, with the nuisance
parameters profiled. This is their fourth benchmark. MLL needs only the list of systematics.

## The model

The signal and the background differ in two Gaussian features, and in `t`, which is exponential with a rate of 2 for the
signal and 3 for the background. Half the sum of two squared unit Gaussians is exponential with a rate of 1.

```mll
sample: signal
generate: {events: 100000, gaussian: {mean: 0, dim: 4}}
define: {t: (x3**2 + x4**2) / 4}
yield: 50
---
sample: background
generate:
  events: 100000
  gaussian: {mean: [2, 0, 0, 0], covariance: [[5, 0, 0, 0], [0, 9, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]}
define: {t: (x3**2 + x4**2) / 6}
yield: 1000
---
classifier: network
signal: signal
background: background
features: [x1, x2, t]
method: network
```

The background's mean is known to ±0.4, its rate to ±1, and its total to 10%.

```mll
likelihood: search
classifier: network
systematics:
  mean: {samples: background, shift: {up: {x1: x1 + 0.4}, down: {x1: x1 - 0.4}}}
  slope:
    samples: background
    shift:
      up: {x3: x3 * sqrt(3 / 4), x4: x4 * sqrt(3 / 4)}
      down: {x3: x3 * sqrt(3 / 2), x4: x4 * sqrt(3 / 2)}
  total: {samples: background, rate: 10%}
```

## The table

| Observable | Error on 50 signal events | Discovery | Limit on μ |
| --- | --- | --- | --- |
| A classifier, in INFERNO's paper | 26.7 | | |
| INFERNO, in its paper | 18.7 | | |
| MLL with `observable: plain` | 28.3 | 1.67σ | 0.94 |
| MLL | 16.9 | 3.20σ | 0.586 |
| The true, unbinned likelihood | 16.9 | 3.27σ | 0.582 |

These cards give MLL's row. The error is 50 times that of μ, and each card shows the plain score's result too.

```mll
fit: strength
likelihood: search
expected: {mu: 1}
---
significance: z
likelihood: search
method: asymptotic
---
limit: mu95
likelihood: search
method: asymptotic
```
