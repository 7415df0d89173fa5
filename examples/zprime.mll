# A 6 TeV Z′ at the High-Luminosity LHC

A search for Z′ → e⁺e⁻ over Drell-Yan at 14 TeV, on Pythia events (see `data/zprime/README.md`). Press **Run All**, or
type `mll run zprime.mll`.

## The events

Each file holds selected events, so its cross-section is that after the selection, from `data/zprime/samples.csv`.

```mll
parameters: {luminosity: 3000 /fb}
---
sample: zprime
file: data/zprime/zprime_6000.parquet
cross_section: 0.0071475 fb
```

The background was generated in slices of mass, to fill its tail. Each slice has its own cross-section, and `from`
joins them with their weights.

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
```

## The classifier

Features are expressions over the columns: here the two electrons' momenta, and their invariant mass.

```mll
classifier: bdt
signal: zprime
background: drell_yan
method: trees
features:
  - pt1
  - eta1
  - phi1
  - pt2
  - eta2
  - phi2
  - mass(pt1, eta1, phi1, pt2, eta2, phi2)
```

## The limit

A limit below μ = 1 excludes this Z′. Less than one background event looks like the signal, so asymptotic formulae do
not hold, and MLL uses toys. For the same reason the paper's rule gives about half the CLs limit that ATLAS and CMS
would quote.

```mll
likelihood: search
classifier: bdt
---
limit: mu95
likelihood: search
---
significance: z
likelihood: search
```
