# Morphing with one coupling beyond the Standard Model

A Higgs boson made by vector-boson fusion and decaying to vector bosons meets the same couplings twice, so its rate is
of the fourth degree in them. With a Standard Model coupling `sm` and one other, `bsm`, that makes five terms, and five
samples give the distributions anywhere. The basis is that of Pavez and Cranmer (ACAT 2016). The events are a toy,
whose amplitude at each vertex is `sm + bsm * effect`.

## The basis

Each sample is generated apart from the others. Its weights are expected events.

```mll
parameters:
  events: {events: 50000, gaussian: {mean: 0, dim: 2}}
  effect: 0.15 + 0.25 * x1 + 0.1 * x2
---
sample: sm_only
generate: $events
weight: (1 + 0 * $effect)**4 / 50
---
sample: bsm_1
generate: $events
weight: (1 + 1 * $effect)**4 / 50
---
sample: bsm_2
generate: $events
weight: (1 + 2 * $effect)**4 / 50
---
sample: bsm_3
generate: $events
weight: (1 + 3 * $effect)**4 / 50
---
sample: bsm_only
generate: $events
weight: (0 + 1 * $effect)**4 / 50
---
sample: background
generate: {events: 50000, gaussian: {mean: -0.5, dim: 2}}
yield: 2000
```

## The morphing

At (1, 1.5) the weights are −0.0625, 0.5625, 0.5625, −0.0625 and 0.5625. The map shows where the samples cancel one
another, which magnifies their noise.

```mll
morphing: eft
couplings: {shared: [sm, bsm]}
basis:
  sm_only: {sm: 1, bsm: 0}
  bsm_1: {sm: 1, bsm: 1}
  bsm_2: {sm: 1, bsm: 2}
  bsm_3: {sm: 1, bsm: 3}
  bsm_only: {sm: 0, bsm: 1}
background: background
free: {sm: [0.5, 1.5], bsm: [0, 3]}
at: {sm: 1, bsm: 1.5}
```

## The fit

The data are a further sample at (1, 1.5) on top of background. They count by their weights, so they stand for a
typical experiment. `test` gives the p-value of the Standard Model.

```mll
sample: higgs
generate: $events
weight: (1 + 1.5 * $effect)**4 / 50
---
sample: other_events
generate: {events: 50000, gaussian: {mean: -0.5, dim: 2}}
yield: 2000
---
sample: data
from: [higgs, other_events]
---
fit: couplings
mixture: eft
observed: data
test: {sm: 1, bsm: 0}
```

Pseudo-experiments check the intervals. Each has a Poisson number of events, around the yield at the truth.

```mll
fit: check
mixture: eft
truth: {sm: 1, bsm: 1.5}
experiments: 300
```
