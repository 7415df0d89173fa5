# Morphing with two couplings beyond the Standard Model

Beside the Standard Model coupling there are now two others, `h` and `a`, which all act in production and in decay.
That makes 15 terms, and so 15 samples, as for the vector-boson fusion of Pavez and Cranmer (ACAT 2016). The events are
a toy: `x1` and `x2` describe the production, and `x3` and `x4` the decay.

## The basis

The samples lie near the Padua points of the fit region, a pattern that keeps the weights small all over it.

```mll
parameters:
  events: {events: 20000, gaussian: {mean: 0, dim: 4}}
  h_made: 0.1 + 0.3 * x1
  a_made: 0.3 * x2
  h_decay: 0.2 * x3
  a_decay: 0.2 * x4
---
sample: s1
generate: $events
weight: ((1 + 1.5 * $h_made + 1.5 * $a_made) * (1 + 1.5 * $h_decay + 1.5 * $a_decay))**2 / 20
---
sample: s2
generate: $events
weight: ((1 + 1.5 * $h_made + 0.5 * $a_made) * (1 + 1.5 * $h_decay + 0.5 * $a_decay))**2 / 20
---
sample: s3
generate: $events
weight: ((1 + 1.5 * $h_made - 1.2 * $a_made) * (1 + 1.5 * $h_decay - 1.2 * $a_decay))**2 / 20
---
sample: s4
generate: $events
weight: ((1 + 1 * $h_made + 1.2 * $a_made) * (1 + 1 * $h_decay + 1.2 * $a_decay))**2 / 20
---
sample: s5
generate: $events
weight: ((1 + 1 * $h_made - 0.5 * $a_made) * (1 + 1 * $h_decay - 0.5 * $a_decay))**2 / 20
---
sample: s6
generate: $events
weight: ((1 + 1 * $h_made - 1.5 * $a_made) * (1 + 1 * $h_decay - 1.5 * $a_decay))**2 / 20
---
sample: s7
generate: $events
weight: ((1 + 0 * $h_made + 1.5 * $a_made) * (1 + 0 * $h_decay + 1.5 * $a_decay))**2 / 20
---
sample: s8
generate: $events
weight: ((1 + 0 * $h_made + 0.5 * $a_made) * (1 + 0 * $h_decay + 0.5 * $a_decay))**2 / 20
---
sample: s9
generate: $events
weight: ((1 + 0 * $h_made - 1.2 * $a_made) * (1 + 0 * $h_decay - 1.2 * $a_decay))**2 / 20
---
sample: s10
generate: $events
weight: ((1 - 1 * $h_made + 1.2 * $a_made) * (1 - 1 * $h_decay + 1.2 * $a_decay))**2 / 20
---
sample: s11
generate: $events
weight: ((1 - 1 * $h_made - 0.5 * $a_made) * (1 - 1 * $h_decay - 0.5 * $a_decay))**2 / 20
---
sample: s12
generate: $events
weight: ((1 - 1 * $h_made - 1.5 * $a_made) * (1 - 1 * $h_decay - 1.5 * $a_decay))**2 / 20
---
sample: s13
generate: $events
weight: ((1 - 1.5 * $h_made + 1.5 * $a_made) * (1 - 1.5 * $h_decay + 1.5 * $a_decay))**2 / 20
---
sample: s14
generate: $events
weight: ((1 - 1.5 * $h_made + 0.5 * $a_made) * (1 - 1.5 * $h_decay + 0.5 * $a_decay))**2 / 20
---
sample: s15
generate: $events
weight: ((1 - 1.5 * $h_made - 1.2 * $a_made) * (1 - 1.5 * $h_decay - 1.2 * $a_decay))**2 / 20
```

## The morphing

`sm` is not free, so it keeps its value in `at`. Fifteen components would make 105 pairs; past six, each component is
trained against them all instead, which takes 15 classifiers. The map shows how much of the rate survives the
cancellation between samples. Where it is dark, the intervals widen by the samples' noise.

```mll
morphing: eft
couplings: {shared: [sm, h, a]}
basis:
  s1: {sm: 1, h: 1.5, a: 1.5}
  s2: {sm: 1, h: 1.5, a: 0.5}
  s3: {sm: 1, h: 1.5, a: -1.2}
  s4: {sm: 1, h: 1, a: 1.2}
  s5: {sm: 1, h: 1, a: -0.5}
  s6: {sm: 1, h: 1, a: -1.5}
  s7: {sm: 1, h: 0, a: 1.5}
  s8: {sm: 1, h: 0, a: 0.5}
  s9: {sm: 1, h: 0, a: -1.2}
  s10: {sm: 1, h: -1, a: 1.2}
  s11: {sm: 1, h: -1, a: -0.5}
  s12: {sm: 1, h: -1, a: -1.5}
  s13: {sm: 1, h: -1.5, a: 1.5}
  s14: {sm: 1, h: -1.5, a: 0.5}
  s15: {sm: 1, h: -1.5, a: -1.2}
free: {h: [-1.5, 1.5], a: [-1.5, 1.5]}
at: {sm: 1, h: 0.5, a: 0.5}
```

## The fit

The data are a further sample, at h = a = 0.5.

```mll
sample: data
generate: $events
weight: ((1 + 0.5 * $h_made + 0.5 * $a_made) * (1 + 0.5 * $h_decay + 0.5 * $a_decay))**2 / 20
---
fit: couplings
mixture: eft
observed: data
test: {h: 0, a: 0}
```
