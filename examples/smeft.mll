# A SMEFT fit

Three coefficients are fitted to a toy of Higgs production, over a background and with three systematics. The sample has
a weight for each of ten points. A file from MadGraph lists those in its header, and then needs no `points`.

```mll
parameters: {luminosity: 100 /fb}
---
sample: higgs
generate: {events: 10000, gaussian: {mean: 0, dim: 2}}
cross_section: 20 fb
define: {W: 0.1 + 0.15 * x1, B: 0.05 + 0.1 * x1 + 0.08 * x2, D: 0.05 * (x2**2 - 1) - 0.03 * x2}
---
{sample: top, generate: {events: 10000, gaussian: {mean: -1, dim: 2}}, cross_section: 10 fb}
---
morphing: eft
reweighted: higgs
points:
  1: {}
  (1 + W)**2: {cHW: 1}
  (1 - W)**2: {cHW: -1}
  (1 + B)**2: {cHB: 1}
  (1 - B)**2: {cHB: -1}
  (1 + D)**2: {cHD: 1}
  (1 - D)**2: {cHD: -1}
  (1 + W + B)**2: {cHW: 1, cHB: 1}
  (1 + W + D)**2: {cHW: 1, cHD: 1}
  (1 + B + D)**2: {cHB: 1, cHD: 1}
free: {cHW: [-2, 2], cHB: [-2, 2], cHD: [-2, 2]}
background: top
method: network
---
likelihood: model
mixture: eft
systematics:
  luminosity: {rate: 2%}
  top_rate: {samples: top, rate: 10%}
  scale: {samples: higgs, factor: {up: 1 + 0.02 * x1, down: 1 - 0.02 * x1}}
---
{fit: smeft, likelihood: model, expected: {}}
---
{intervals: table, of: smeft}
```

The table has each coefficient alone and profiled, to linear and quadratic order, with and without the systematics.
`mll export smeft.mll table --to table.tex` writes it for a paper. A scan follows the intervals as the data grow.

```mll
{scan: projection, of: smeft, over: {luminosity: [100 /fb, 200 /fb, 400 /fb]}}
---
style: paper
labels:
  cHW: c_{HW}
  cHB: c_{HB}
  cHD: c_{HD}
```
