# How much simulation does a fit need?

Pavez and Cranmer (ACAT 2016) repeat their ten-dimensional fit with 100 to 100,000 training events, and leave open how
the errors of training and calibration reach the result. This scan shows both.

## The model

It is that of `mixture-10d.mll`, with `simulated` events of each component.

```mll
parameters:
  simulated: 1000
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

## The scan

Each point trains and calibrates on its own simulation, and then fits experiments of fresh events.

- Poor classifiers waste information. The **spread** grows, and the **training error** shows how far another training
  would move a fit. They cause no bias.
- Few events leave the templates uncertain. That shifts all the experiments alike, so the **bias** is of the size of
  the **calibration error**, with either sign. The intervals widen by that error. Where it is the larger one, the
  **coverage** of a single simulation is far above or below 68%, and only its mean over many simulations is right.

```mll
fit: signal_share
mixture: mix
truth: {c: 0.05}
events: 1000
experiments: 200
---
scan: training_size
of: signal_share
over: {simulated: [100, 1000, 10000, 100000]}
```
