# Decomposed likelihood ratios in ten dimensions

After the harder model of Pavez and Cranmer (ACAT 2016): a signal and two backgrounds, each made of three Gaussians
in ten dimensions. The means and covariances are this example's own.

## The model

```mll
parameters:
  simulated: 100000
  share: 0.05
  # Neighbouring features are correlated in one covariance, and features five apart in the other.
  chain:
    - [8, 2, 1, 0, 0, 0, 0, 0, 0, 0]
    - [2, 8, 2, 1, 0, 0, 0, 0, 0, 0]
    - [1, 2, 8, 2, 1, 0, 0, 0, 0, 0]
    - [0, 1, 2, 8, 2, 1, 0, 0, 0, 0]
    - [0, 0, 1, 2, 8, 2, 1, 0, 0, 0]
    - [0, 0, 0, 1, 2, 8, 2, 1, 0, 0]
    - [0, 0, 0, 0, 1, 2, 8, 2, 1, 0]
    - [0, 0, 0, 0, 0, 1, 2, 8, 2, 1]
    - [0, 0, 0, 0, 0, 0, 1, 2, 8, 2]
    - [0, 0, 0, 0, 0, 0, 0, 1, 2, 8]
  paired:
    - [10, 0, 0, 0, 0, -3, 0, 0, 0, 0]
    - [0, 10, 0, 0, 0, 0, -3, 0, 0, 0]
    - [0, 0, 10, 0, 0, 0, 0, -3, 0, 0]
    - [0, 0, 0, 10, 0, 0, 0, 0, -3, 0]
    - [0, 0, 0, 0, 10, 0, 0, 0, 0, -3]
    - [-3, 0, 0, 0, 0, 10, 0, 0, 0, 0]
    - [0, -3, 0, 0, 0, 0, 10, 0, 0, 0]
    - [0, 0, -3, 0, 0, 0, 0, 10, 0, 0]
    - [0, 0, 0, -3, 0, 0, 0, 0, 10, 0]
    - [0, 0, 0, 0, -3, 0, 0, 0, 0, 10]
---
sample: f0
generate:
  events: $simulated
  mixture:
    - {weight: 0.3, gaussian: {mean: [10, 11, 9, 10, 11, 10, 9, 10, 11, 10], covariance: $chain}}
    - {weight: 0.4, gaussian: {mean: [13, 12, 13, 14, 12, 13, 13, 12, 14, 13], covariance: $paired}}
    - {weight: 0.3, gaussian: {mean: [-4, -5, -4, -3, -5, -4, -4, -5, -3, -4], covariance: 9}}
---
sample: f1
generate:
  events: $simulated
  mixture:
    - {weight: 0.2, gaussian: {mean: [6, 8, 5, 9, 8, 6, 7, 5, 8, 7], covariance: $paired}}
    - {weight: 0.35, gaussian: {mean: [-3, -2, -5, -1, -2, -3, -2, -5, -1, -3], covariance: $chain}}
    - {weight: 0.45, gaussian: {mean: [9, 11, 7, 12, 12, 10, 11, 8, 11, 10], covariance: 9}}
---
sample: f2
generate:
  events: $simulated
  mixture:
    - {weight: 0.25, gaussian: {mean: [8, 8, 8, 7, 8, 8, 7, 8, 8, 8], covariance: 9}}
    - {weight: 0.3, gaussian: {mean: [12, 12, 11, 12, 12, 11, 12, 12, 11, 12], covariance: $chain}}
    - {weight: 0.45, gaussian: {mean: [-3, -3, -3, -4, -3, -3, -4, -3, -3, -3], covariance: $paired}}
---
mixture: mix
components: {f0: c, f1: 0.3 * (1 - c), f2: 0.7 * (1 - c)}
free: {c: [-0.2, 1]}
```

## The AUC as the signal fades

The best ranking of events is the same at any signal share, so the exact AUC does not change. Nor does the decomposed
one, whose classifiers never see the share. A classifier trained directly on the two hypotheses learns less and
less, until its AUC is chance: on either side of 0.5, depending on the seed.
It is the only thing trained again at each point.

```mll
ratio: against_background
mixture: mix
numerator: {c: $share}
denominator: {c: 0}
signal: f0
---
scan: auc_table
of: against_background
over: {share: [0.1, 0.05, 0.01, 0.005]}
```

## Fitting the signal's share

```mll
fit: signal_share
mixture: mix
truth: {c: 0.05}
events: 1000
experiments: 200
```
