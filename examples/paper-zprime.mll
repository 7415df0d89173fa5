# The MLL paper's Z′

This notebook remakes the right panel of Figure 2 of Arganda, de los Rios, Perez and Sandá Seoane (ICHEP 2022): the
reach of the High-Luminosity LHC for a Sequential Standard Model Z′ → e⁺e⁻. The events are not the authors'; see
`data/zprime/README.md`. `zprime.mll` goes through one mass more slowly.

## The events

The signal's file and cross-section follow the parameters `mass` and `xsec`. `shift` multiplies the momenta of its
electrons, and so moves its reconstructed mass. The files' own cut on that mass is then made again: without it, signal
would slip below 1.8 TeV, where there is no simulated background, and the classifier would find it there.

```mll
parameters: {luminosity: 3000 /fb, mass: 7000, xsec: 0.0020919, shift: 1}
---
sample: zprime
file: data/zprime/zprime_$mass.parquet
cross_section: $xsec fb
define: {lead_pt: pt1 * $shift, second_pt: pt2 * $shift}
cut: mass(lead_pt, eta1, phi1, second_pt, eta2, phi2) > 1800
```

```mll
sample: dy_1700
file: data/zprime/drellyan_1700_2500.parquet
cross_section: 0.21859 fb
---
sample: dy_2500
file: data/zprime/drellyan_2500_3500.parquet
cross_section: 0.037751 fb
---
sample: dy_3500
file: data/zprime/drellyan_3500_4500.parquet
cross_section: 0.0036852 fb
---
sample: dy_4500
file: data/zprime/drellyan_4500_5500.parquet
cross_section: 0.00042997 fb
---
sample: dy_5500
file: data/zprime/drellyan_5500_7000.parquet
cross_section: 5.8265e-05 fb
---
sample: dy_7000
file: data/zprime/drellyan_7000_inf.parquet
cross_section: 2.7319e-06 fb
---
sample: drell_yan
from: [dy_1700, dy_2500, dy_3500, dy_4500, dy_5500, dy_7000]
define: {lead_pt: pt1, second_pt: pt2}
```

## One classifier, at one mass

The classifier has the paper's six features, the momenta of the two electrons, and their invariant mass as well.
`across` trains it once on every mass and shift, which become two more inputs. It is used at the values that the
parameters have, so the results here are those for 7 TeV.

```mll
classifier: bdt
signal: zprime
background: drell_yan
method: trees
across: {mass: [5500, 6000, 6500, 7000, 7500], shift: [0.935, 1, 1.065]}
features:
  - lead_pt
  - eta1
  - phi1
  - second_pt
  - eta2
  - phi2
  - mass(lead_pt, eta1, phi1, second_pt, eta2, phi2)
---
likelihood: search
classifier: bdt
---
significance: z
likelihood: search
needed_luminosity: true
---
limit: mu95
likelihood: search
```

## Figure 2, right: significance against the mass

All 15 points use that one training. The band comes from moving the signal's mass by ±6.5%, which the paper takes as a
naive estimate of the systematics. The vertical line is the ATLAS prospect that the authors compare with.
The last plot gives the luminosity that each mass needs.

```mll
scan: figure_2
of: z
points:
  - {mass: 5500, xsec: 0.015072}
  - {mass: 6000, xsec: 0.0071475}
  - {mass: 6500, xsec: 0.0036499}
  - {mass: 7000, xsec: 0.0020919}
  - {mass: 7500, xsec: 0.0012957}
over: {shift: [0.935, 1, 1.065]}
along: mass
band: shift
overlay: {label: ATLAS prospect for ee, x: 6400}
```

By the paper's rule the curve meets the 95% threshold above 7 TeV, as the paper finds. Few events are expected there,
and so that rule is optimistic: with no background it excludes 1.35 signal events, where CLs needs 3.0.

## The same search as an experiment would show it

The CLs limit on σ × BR, with its bands, crosses the theory curve near 6.8 TeV. The classifier is reused.

```mll
scan: reach
of: mu95
points:
  - {mass: 5500, xsec: 0.015072}
  - {mass: 6000, xsec: 0.0071475}
  - {mass: 6500, xsec: 0.0036499}
  - {mass: 7000, xsec: 0.0020919}
  - {mass: 7500, xsec: 0.0012957}
overlay: {label: ATLAS prospect for ee, x: 6400}
---
style: labels
heading: \sqrt{s} = 14 TeV, 3 ab^{-1}
labels:
  mass: m_{Z'} [GeV]
  mass(lead_pt, eta1, phi1, second_pt, eta2, phi2): m_{ee} [GeV]
  lead_pt: Leading p_T [GeV]
  second_pt: Second p_T [GeV]
  zprime: Z'\to ee
  drell_yan: Drell-Yan
figures:
  reach: {hide: paper's rule}
```
